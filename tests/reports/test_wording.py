import pytest

from asd_vam.reports.pdf.wording import Wording
from asd_vam.study.setup import Groups


@pytest.mark.parametrize(
    ("age_years", "english", "portuguese"),
    [
        (1 / 12, "1 month", "1 mês"),
        (1.5, "18 months", "18 meses"),
        (1.99, "2 years", "2 anos"),
        (2.25, "2 years 3 months", "2 anos e 3 meses"),
        (3 + 1 / 12, "3 years 1 month", "3 anos e 1 mês"),
        (4.98, "5 years", "5 anos"),
        (34.7, "34 years", "34 anos"),
    ],
)
def test_an_age_is_in_years_and_months(age_years, english, portuguese):
    assert Wording("en", Groups(), True, True).age(age_years) == english
    assert Wording("pt-BR", Groups(), True, True).age(age_years) == portuguese
