"""Many requests, in as few messages as the server allows."""

import functools
from collections.abc import Iterable, Iterator, Mapping, Sequence

from . import _wire
from ._core import UNARY_BYTES, Core, without_kept
from ._errors import Error, Internal, ResourceExhausted, Unavailable, from_status
from ._outputs import Outputs, read_outputs
from ._request import Request
from ._retry import Budget

_REQUESTS = _wire.Field("EvaluateBatchRequest.requests")
_request_start = functools.lru_cache(maxsize=1024)(_REQUESTS.start)
_LONGEST_START = len(_REQUESTS.start(UNARY_BYTES))


async def evaluate_many(
    core: Core, items: Iterable[Request], timeout: float | None
) -> list[Outputs | Error]:
    requests = [_checked(item) for item in items]
    budget = core.budget(timeout)
    outcomes: list[Outputs | Error] = [None] * len(requests)
    todo: Sequence[int] = range(len(requests))
    while todo:
        refused: dict[int, Unavailable] = {}
        attempted = await _attempt(core, [requests[i] for i in todo], budget)
        for i, outcome in zip(todo, attempted, strict=True):
            outcomes[i] = outcome
            if isinstance(outcome, Unavailable):
                refused[i] = outcome
        if len(refused) < len(todo):
            budget.progressed()
        sternest = max(refused.values(), key=lambda error: error.retry_after, default=None)
        if sternest is None or (wait := budget.wait_after(sternest)) is None:
            break
        await core.transport.sleep(wait)
        todo = list(refused)
    return outcomes


def _checked(item: object) -> Request:
    if not isinstance(item, Request):
        raise TypeError(f"evaluate_many takes lanewise.Request items, not {type(item).__name__}")
    return without_kept(item)


async def _attempt(core: Core, requests: list[Request], budget: Budget) -> list[Outputs | Error]:
    """If a whole call fails, that is the outcome of its requests and of those after them."""
    outcomes: list[Outputs | Error] = []
    try:
        for group in _split(requests, await core.limits(budget)):
            for request, outcome in zip(group, await _send(core, group, budget), strict=True):
                alone = outcome is None or isinstance(outcome, ResourceExhausted)
                outcomes.append(await _send_alone(core, request, budget) if alone else outcome)
    except Error as error:
        outcomes += [error] * (len(requests) - len(outcomes))
    return outcomes


def _split(requests: list[Request], limits: Mapping[str, int]) -> Iterator[list[Request]]:
    most_bytes = min(UNARY_BYTES, limits["message_bytes"])
    group: list[Request] = []
    size = 0
    for request in requests:
        size += request._size + _LONGEST_START
        if group and (size > most_bytes or len(group) >= limits["batch_requests"]):
            yield group
            group, size = [], request._size + _LONGEST_START
        group.append(request)
    yield group


async def _send(core: Core, group: list[Request], budget: Budget) -> list[Outputs | Error | None]:
    """None is for a request that has to go alone."""
    if len(group) == 1:
        return [None]
    parts = []
    for request in group:
        parts.append(_request_start(request._size))
        parts += request._parts(request._tensors)
    try:
        reply, large = await core.call("EvaluateBatch", b"".join(parts), budget)
    except ResourceExhausted:
        core.forget_limits()
        half = len(group) // 2
        return await _send(core, group[:half], budget) + await _send(core, group[half:], budget)
    if len(reply.results) != len(group):
        raise Internal(f"the server sent {len(reply.results)} results for {len(group)} requests")
    outcomes: list[Outputs | Error | None] = []
    for request, result in zip(group, reply.results, strict=True):
        try:
            if result.status.code:
                raise from_status(result.status)
            outcomes.append(read_outputs(result.response, large))
        except Error as error:
            outcomes.append(request._located(error.with_traceback(None)))
    return outcomes


async def _send_alone(core: Core, request: Request, budget: Budget) -> Outputs | Error:
    try:
        return await core.evaluate(request, budget)
    except Error as error:
        return error
