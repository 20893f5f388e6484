"""The built-in data sets, by name."""

from importlib import import_module

from tagbag.download.source import Source

ADAPTERS = {  # name -> the module of ``adapters/`` that has its SOURCE
    "4q": "four_quadrants",
    "4q-half": "four_quadrants",
    "cal10k": "cal10k",
    "cal500": "cal500",
    "fma_small": "fma_small",
    "gtzan": "gtzan",
    "magnatagatune": "magnatagatune",
    "magnatagatune-tagged": "magnatagatune",
    "majorminer": "majorminer",
    "majorminer-sordo": "majorminer_sordo",
    "mtg-jamendo-mood": "mtg_jamendo",
    "uspop2002": "uspop2002",
}
SOURCES: dict[str, Source] = {
    name: import_module(f"tagbag.download.adapters.{module}").SOURCE
    for name, module in ADAPTERS.items()
}
