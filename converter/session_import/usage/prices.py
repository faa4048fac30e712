"""What a model's tokens cost: by the config file, else by genai-prices."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from session_import.config import Price
from session_import.errors import SessionImportError
from session_import.model import Problem, Result, Usage
from session_import.usage import price_data

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, ModelPrice, Provider

CONFIG = "config"

_KEYS = ("input_mtok", "output_mtok", "cache_read_mtok", "cache_write_mtok")


class Rates(Result, frozen=True):
    """US dollars for a million tokens, in a response whose whole prompt is over `above` tokens."""

    above: int
    input: float
    output: float
    cache_read: float
    cache_write: float


class ModelRates(Result, frozen=True):
    """`provider` is "config" for the user's own price. The `tiers` rise from 0."""

    model: str
    provider: str
    tiers: list[Rates]


class PriceList(Result, frozen=True):
    """`refreshed` is None while the prices are those that came with this `version` of genai-prices."""

    prices: list[ModelRates]
    version: str
    refreshed: datetime | None
    problems: list[Problem]


class PriceBook:
    def __init__(self, overrides: Mapping[str, Price], cache_dir: Path) -> None:
        self.problems: list[Problem] = []
        self._cache_dir, self._now = cache_dir, datetime.now(UTC)
        self._overrides = {
            name.lower(): ModelRates(name, CONFIG, [_rates(0, one.input, one.output, one.cache_read, one.cache_write)])
            for name, one in overrides.items()
        }
        self._models: dict[str, tuple[Provider, ModelInfo] | None] = {}
        self._converted: dict[int, ModelRates | None] = {}

    def cost(self, model: str | None, usage: Usage, time: datetime | None, *, tiered: bool = True) -> float | None:
        """Of one response, at the prices of its time. None if the model has no price."""
        found = self.rates(model, time) if model else None
        if found is None:
            return None
        prompt = usage.input + usage.cache_read + usage.cache_write if tiered else 0
        rates = next((tier for tier in reversed(found.tiers) if prompt > tier.above), found.tiers[0])
        cached = usage.cache_read * rates.cache_read + usage.cache_write * rates.cache_write
        return (usage.input * rates.input + usage.output * rates.output + cached) / 1e6

    def rates(self, model: str, time: datetime | None = None) -> ModelRates | None:
        name = model.strip().lower()
        if name in self._overrides:
            return self._overrides[name]
        if name not in self._models:
            self._models[name] = self._look_up(name)
        if (found := self._models[name]) is None:
            return None
        return self._overrides.get(found[1].id.lower()) or self._listed(*found, time)

    def listing(self, model: str | None) -> PriceList:
        """The price that `model` is charged at, else those whose names hold it. With none, each maker's own."""
        if model and (found := self.rates(model)):
            prices = [found]
        else:
            providers = [one for one in self._data.snapshot.providers if model or one.model_match]
            listed = [self._listed(provider, one, None) for provider in providers for one in provider.models]
            prices = [*self._overrides.values(), *(one for one in listed if one and one.model not in self._overrides)]
            prices = [one for one in prices if (model or "").lower() in one.model.lower()]
        if model and not prices:
            advice = f'Try `session-import prices --refresh`, or give one under [prices."{model}"] in config.toml.'
            raise SessionImportError("not_found", f"No price is known for {model}. {advice}")
        return PriceList(prices, price_data.library_version(), self._data.refreshed, self.problems)

    @cached_property
    def _data(self) -> price_data.PriceData:
        return price_data.load(self._cache_dir, self.problems)

    def _look_up(self, name: str) -> tuple[Provider, ModelInfo] | None:
        for provider, model in _readings_of(name):
            with suppress(LookupError):
                return self._data.snapshot.find_provider_model(model, None, provider, None)
        return None

    def _listed(self, provider: Provider, model: ModelInfo, time: datetime | None) -> ModelRates | None:
        """Converted once: the library's own calculation checks a price anew for each response."""
        if not model.prices:
            return None
        price = model.get_prices(time or self._now)
        if id(price) not in self._converted:
            tiers = _tiers(price)
            self._converted[id(price)] = ModelRates(model.id, provider.id, tiers) if tiers else None
        return self._converted[id(price)]


def _readings_of(name: str) -> Iterator[tuple[str | None, str]]:
    """Each (provider, model) that a name may stand for. Agents put routes before it, and options such as [1m] after."""
    name = name.partition("[")[0]
    route, slash, rest = name.partition("/")
    if slash:
        yield route, rest
    yield None, name
    if slash:
        yield "openrouter", name
        yield from _readings_of(rest)
    elif "anthropic." in name:
        yield "aws", name


def _tiers(price: ModelPrice) -> list[Rates]:
    """Empty for a model that is not priced by the token."""
    from genai_prices.types import TieredPrices

    steps: list[dict[int, float]] = []
    for value in map(vars(price).get, _KEYS):
        if isinstance(value, TieredPrices):
            steps.append({0: float(value.base), **{tier.start: float(tier.price) for tier in value.tiers}})
        else:
            steps.append({} if value is None else {0: float(value)})
    tiers = []
    for above in sorted({start for step in steps for start in step}):
        fresh, output, read, written = (step.get(max((s for s in step if s <= above), default=0)) for step in steps)
        if fresh is not None and output is not None:
            tiers.append(_rates(above, fresh, output, read, written))
    return tiers


def _rates(above: int, fresh: float, output: float, read: float | None, written: float | None) -> Rates:
    return Rates(above, fresh, output, fresh if read is None else read, fresh if written is None else written)
