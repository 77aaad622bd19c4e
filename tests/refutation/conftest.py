import pytest

from factmorph.api.worlds import load_sheet

TABLES = {
    "products.csv": """\
productID,productName,supplierID,category,quantityPerUnit,unitPrice,unitsInStock,unitsOnOrder,reorderLevel,discontinued
1,Moss Tea,1,Drinks,10 boxes x 20 bags,16.00,43,0,10,0
2,Harbour Ale,1,Drinks,24 - 12 oz bottles,21.35,7,30,25,0
3,Fjord Herring,2,Fish,12 - 250 g jars,9.50,0,0,5,1
4,Captain Orr's Plum Relish,3,Sauces,6 - 500 ml bottles,28.00,118,0,15,0
""",
    "suppliers.csv": """\
supplierID,companyName,contactName,contactTitle,city,country
1,Tidewater Drinks Ltd.,Mina Hale,Sales Manager,Bristol,UK
2,Nordlys Fisk,Ola Berg,Export Clerk,Bergen,Norway
3,Vale Preserves,Tom Orr,Owner,Perth,Australia
""",
    "staff.csv": """\
Name,Department,Manager,Start date,Salary,Remote
Alice Moreau,Platform,Carla Reyes,2019-03-04,"$98,000",yes
Bob Tanaka,Design,Alice Moreau,2021-07-12,"$85,000",no
Carla Reyes,Platform,,2016-01-18,"$140,000",no
""",
    "gear.csv": """\
Product,Price,Weight (kg),Warranty,Colour,Made in
Kestrel Pro,"$1,299",1.2,2 years,slate|moss,Sweden
Kestrel Mini,$799,0.9,1 year,navy blue,Taiwan
Osprey,$349,,3 years,red,Poland
""",
}


@pytest.fixture(scope="session")
def tables(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    for name, text in TABLES.items():
        (folder / name).write_text(text)
    return folder


@pytest.fixture(scope="session")
def sheets(tables):
    files = {
        "shop": ["products.csv", "suppliers.csv"],
        "staff": ["staff.csv"],
        "gear": ["gear.csv"],
    }
    return {name: load_sheet([tables / x for x in found]) for name, found in files.items()}
