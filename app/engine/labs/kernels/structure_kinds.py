"""The kinds of structured item, each with its kernel and a small, model-labelled example set."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from .structures import Structure, bag_of_words, spectrum, subtrees, weisfeiler_lehman


@dataclass(frozen=True, kw_only=True)
class ItemKind:
    """A kind of structured item: how to parse one, and a list of examples."""

    title: str
    part: str  # what its kernel counts
    syntax: str  # how to write an item
    parse: Callable[[str, Mapping[str, Any]], Structure]  # from the text and the lab's options
    options: tuple[str, ...] = ()  # the lab's options that only this kind uses
    query: str  # the example of a new item
    examples: dict[str, tuple[str, ...]]

    @property
    def listing(self) -> str:
        return "\n".join(f"{label}: {item}" for label, items in self.examples.items() for item in items)


ITEM_KINDS = {
    "strings": ItemKind(
        title="Strings (spectrum)",
        part="substring",
        syntax="any characters",
        parse=lambda text, options: spectrum(text, options["length"]),
        options=("length",),
        query="tortellini",
        examples={
            "English": ("thinking", "nothing", "thing", "weather", "brother", "other", "night", "lightning"),
            "Italian": ("fratello", "cappello", "bello", "torta", "bambini", "gattini", "tetto", "stella"),
        },
    ),
    "texts": ItemKind(
        title="Texts (bag of words)",
        part="word",
        syntax="a sentence",
        parse=lambda text, options: bag_of_words(text),
        query="Stir cold butter into hot sauce",
        examples={
            "cooking": (
                "Melt the butter in a pan",
                "Stir the sauce and add salt",
                "Add butter and stir",
                "Fry the onions in hot oil",
                "Add salt and oil to the pan",
                "Stir butter and salt into the sauce",
                "Serve the soup cold",
            ),
            "weather": (
                "Cold wind and rain tonight",
                "Heavy rain in the north",
                "Snow and cold wind tomorrow",
                "A hot and dry day",
                "Rain and wind tomorrow",
                "The snow will melt tomorrow",
                "Heavy snow in the hills tonight",
            ),
        },
    ),
    "trees": ItemKind(
        title="Trees (subtrees)",
        part="subtree",
        syntax="a tree such as (+ x (* 2 y))",
        parse=lambda text, options: subtrees(text),
        query="(- (* x x) (+ y 3))",
        examples={
            "linear": (
                "(+ x y)",
                "(+ (* 2 x) 1)",
                "(- (* 2 x) y)",
                "(+ (* 3 y) x)",
                "(- (+ x y) 3)",
                "(+ (* 2 x) (* 3 y))",
                "(- x (+ y 3))",
            ),
            "quadratic": (
                "(* x x)",
                "(+ (* x x) 1)",
                "(- (* x x) y)",
                "(+ (* y y) x)",
                "(+ (* x x) (* y y))",
                "(- (* y y) 3)",
                "(+ (* x x) (* 2 x))",
            ),
        },
    ),
    # Molecules without their hydrogens. An alcohol's oxygen has one carbon beside it, and an ether's has two.
    "graphs": ItemKind(
        title="Graphs (Weisfeiler-Lehman)",
        part="neighbourhood",
        syntax="edges such as C1-C2 C2-O",
        parse=lambda text, options: weisfeiler_lehman(text, options["rounds"]),
        options=("rounds",),
        query="C1-C2-C3-O-C4-C5 C2-C6",
        examples={
            "alcohol": (
                "C1-C2-O",
                "C1-C2-C3-O",
                "C1-C2-C3 C2-O",
                "C1-C2-C3-C4-O",
                "C1-C2-C3-C4 C2-O",
                "C1-C2-C3-O C2-C4",
                "C1-C2-C3-C4-C5-C1 C1-O",
            ),
            "ether": (
                "C1-O-C2",
                "C1-C2-O-C3",
                "C1-C2-O-C3-C4",
                "C1-C2-C3-O-C4",
                "C1-C2-O-C3 C2-C4",
                "C1-C2-C3-C4-O-C1",
                "C1-C2-C3-O-C4-C5",
            ),
        },
    ),
}
