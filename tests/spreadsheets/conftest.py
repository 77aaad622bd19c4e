import re

import pytest

from factmorph import init_relations
from tests.runs.conftest import command

__all__ = ["command"]

PRODUCTS = """\
Product,Price,Weight (kg),Released,Colour,Waterproof,Country,Battery life
Kestrel Pro,"$1,299",1.2,2024-03-04,slate|moss,yes,Portugal,18 hours
Kestrel Mini,$799,0.9,2023-09-17,slate,no,Portugal,12 hours
Osprey 200,$349.99,0.45,2022-05-03,red,yes,Vietnam,90 min
Osprey 400,$350,0.6,2025-05,dark red,no,Vietnam,
Merlin Dock,on request,2.1,2025-05-20,black,no,Poland,
"""


@pytest.fixture
def products(tmp_path):
    path = tmp_path / "products.csv"
    path.write_text(PRODUCTS)
    return path


@pytest.fixture
def confirmed(products, tmp_path):
    """The drafted relations file, with every guess confirmed."""
    path = tmp_path / "relations.toml"
    init_relations(products, output=path)
    path.write_text(re.sub(r"(?m)^# (\w+ = true)", r"\1", path.read_text()))
    return path
