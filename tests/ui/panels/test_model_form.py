from svmlab.engine.document.create import from_points


def test_lambda_says_what_m_counts_where_classifiers_train_on_pairs_of_classes(user):
    form = user.window.sidebar.model_form
    assert not form.lambda_note.isVisible()
    user.show(from_points([[0, 0], [0, 1], [2, 0], [2, 1], [1, 3]], [0, 0, 1, 1, 2]))
    assert form.lambda_note.isVisible() and form.lambda_note.text().startswith("m = 5 counts all points")
    user.choose("convention", "total loss + λ‖w‖²")
    assert not form.lambda_note.isVisible()
    user.choose("convention", "λ‖w‖² + mean loss")
    user.choose("multiclass", "One against the rest")
    assert not form.lambda_note.isVisible()
