"""A YAML loader that measures what aliases stand for, before anything spells them out."""

from typing import Any, NamedTuple

import yaml

_MAX_DEPTH = 50
_MAX_REPEATED_VALUES = 100_000
_CHARACTERS_A_VALUE = 100  # a long text counts as several
_TOO_DEEP = f"it is nested over {_MAX_DEPTH} levels deep, the limit for a config; check brackets"


class _Extent(NamedTuple):
    values: int
    depth: int


def _refusal(problem: str, mark: Any) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=mark)


class BoundedLoader(yaml.SafeLoader):
    def __init__(self, stream: bytes) -> None:
        super().__init__(stream)
        self._extents: dict[yaml.Node, _Extent] = {}  # of the nodes that have ended
        self._depth = self._repeated_values = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        event = self.peek_event()
        if self._depth >= _MAX_DEPTH:
            raise _refusal(_TOO_DEEP, event.start_mark)
        self._depth += 1
        node: Any = super().compose_node(parent, index)
        self._depth -= 1
        if isinstance(event, yaml.AliasEvent):
            self._count_alias(event, node)
        else:
            self._extents[node] = self._extent_of(node)
        return node

    def _extent_of(self, node: yaml.Node) -> _Extent:
        if isinstance(node, yaml.ScalarNode):
            return _Extent(1 + len(node.value) // _CHARACTERS_A_VALUE, 1)
        children = node.value
        if isinstance(node, yaml.MappingNode):
            children = [child for key_and_value in node.value for child in key_and_value]
        extents = [self._extents[child] for child in children]
        deepest = max((extent.depth for extent in extents), default=0)
        return _Extent(1 + sum(extent.values for extent in extents), 1 + deepest)

    def _count_alias(self, alias: yaml.AliasEvent, node: yaml.Node) -> None:
        if node not in self._extents:
            problem = f"the alias *{alias.anchor} lies inside the value that it names; move it out"
            raise _refusal(problem, alias.start_mark)
        if self._depth + self._extents[node].depth > _MAX_DEPTH:
            raise _refusal(f"{_TOO_DEEP} and aliases", alias.start_mark)
        self._repeated_values += self._extents[node].values
        if self._repeated_values > _MAX_REPEATED_VALUES:
            problem = (
                f"its aliases repeat over {_MAX_REPEATED_VALUES:,} values, the limit for a config; "
                "use fewer aliases inside anchored values"
            )
            raise _refusal(problem, alias.start_mark)

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        try:
            return super().construct_object(node, deep)
        except ValueError:  # Python has a limit on a number's digits
            problem = f"this value cannot be read as {node.tag.split(':')[-1]}; shorten or quote it"
            raise _refusal(problem, node.start_mark) from None
