import pytest

SHOP = {
    "shop/__init__.py": "from shop._orders import Basket, refund",
    "shop/_orders.py": '''
        import os
        import zlib


        class Container:
            def empty(self):
                """Take every item out."""


        class Basket(Container):
            """Goods that a customer means to buy.

            Parameters
            ----------
            currency : str
                The ISO code that prices are in.
            """

            def __init__(self, currency: str = "EUR") -> None:
                self.items = []

            @property
            def total(self):
                """The price of all goods, with tax."""

            def add(self, item, *, count=1):
                """Put an item into the basket."""


        def refund(order, amount=None) -> bool:
            """Pay a customer's money back. This is final.

            Args:
                order: What was bought.
                amount: In cents; a voucher is issued for the rest.

            Returns:
                Whether the bank agreed.
            """


        def print_shipping_label(parcel):
            pass


        def store(blob):
            # squeeze the invoice before archiving
            packed = zlib.compress(blob)

            return packed, os.getcwd()
    ''',
    "tests/test_orders.py": '''
        def test_giraffe():
            """Feed the giraffe."""
    ''',
}
TILL = {
    "till.py": '''
        import shop


        def close_day(orders):
            """Count the drawer at closing time."""
            basket = shop.Basket("USD")
            basket.empty()
            for order in orders:
                shop.refund(order, amount=0)
    '''
}


@pytest.fixture
def repositories():
    return {"shop": SHOP, "till": TILL}


@pytest.fixture
def engine(indexed, repositories):
    return indexed(**repositories)
