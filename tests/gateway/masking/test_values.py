import pytest
from hypothesis import given
from hypothesis import strategies as st
from stdnum import luhn
from stdnum.br import cpf

from gateway.masking import MASK
from gateway.masking.values import Scan, is_harmless, masked_text
from tests.gateway.masking.support import CARD, CNPJ, CPF, DOTTED_CNPJ, DOTTED_CPF, EMAIL, masked, masker, nested

cpfs = (
    st.integers(1, 10**9 - 1)
    .map(lambda number: [f"{number:09}{check:02}" for check in range(100)])
    .map(lambda numbers: next(filter(cpf.is_valid, numbers)))
)


@pytest.mark.parametrize(
    "value",
    [
        *(EMAIL, "ana%2Bx%40example.com.br", "o'neil+1@exemplo.com", "joão@ação.com.br"),
        *("a%40x.com%2Cb%40y.com", "a@x.com+b@y.com"),
        *(CPF, DOTTED_CPF, "390533447-05", "123.456.789-00", DOTTED_CNPJ, "12.ABC.345/01DE-35"),
        *("12.345.678-5", "20-26756539-3", "BOXW310820HNERXN09", "GODE561231GR8"),
        *(CARD, "4111 1111 1111 1111", "5555-5555-5555-4444", "378282246310005", "3782 822463 10005"),
        *("+55 11 99999-0000", "(11) 99999-0000", "+5511999990000"),
    ],
)
def test_personal_data_is_masked_in_free_text(value):
    assert masked({"obs": f"Ver {value}, por favor."}) == {"obs": f"Ver {MASK}, por favor."}
    assert masked([value]) == [MASK]
    assert masker().text(f"https://shop.test/?q={value}&page=2", []) == f"https://shop.test/?q={MASK}&page=2"


@pytest.mark.parametrize("text", ["CPF: {}", "cpf nº {}", "DNI {}", "tel. {}", "<CPF>{}</CPF>", "q=cpf%3A{}"])
def test_a_labelled_number_is_masked_whatever_its_check_digits(text):
    assert masked(text.format("12345678900")) == text.format(MASK)


@pytest.mark.parametrize(
    "text",
    [
        *("1500000000000-01", "4222222222222", "7891234567895", "17891234567892", "BR123456789BR", CNPJ),
        "35200114200166000187550010000000046550000046",
        "4111 1111 1111 1111 5500 1000 0000 0465 5000 0046 1234",
        *("1767225600000", "2026-01-02T03:04:05.6789012+00:00", "2026-01-02 03:04:05 +0000 UTC m=+0.054960123"),
        *("R$ 1.234.567,89", f"0.{CPF}", f"{CPF}.50", "+40.7127753123", f"{CPF}-01", f"v{CPF}", "4111111111111112"),
        *(f"Pedido {CPF}", f"order #{CARD}", f"https://shop.test/products/{CPF}", "2000003508419013"),
        *("logo@2x.png", "checkout-ui@v6.83.1", "Seller@CatalogSystem", "10 @ 2.50"),
    ],
)
def test_other_numbers_and_names_stay_readable_in_free_text(text):
    assert masked({"obs": text}) == {"obs": text}


@pytest.mark.parametrize(
    "path",
    [
        *("id", "orderId", "order_number", "numeroPedido", "orderGroup", "pedido", "trackingNumber", "nsu"),
        *("sku", "ean", "RefId", "produto.nome", "items.name"),
    ],
)
@pytest.mark.parametrize("number", [CPF, CARD, CNPJ, int(CPF)])
def test_an_id_that_passes_a_check_by_chance_stays_readable(path, number):
    assert masked(nested(path, number)) == nested(path, number)


def test_amounts_and_a_persons_numeric_id_stay_readable():
    reply = {"total": int(CPF), "price": 390533447.05, "customer": {"id": int(CPF)}}
    assert masked(reply) == reply


def test_a_document_or_a_payments_number_is_told_by_its_check_digits():
    reply = [{"documento": CNPJ}, {"document": int(CPF)}, {"documentNumber": CPF}, {"payment": {"number": CARD}}]
    assert masked(reply) == [
        {"documento": MASK},
        {"document": MASK},
        {"documentNumber": MASK},
        nested("payment.number", MASK),
    ]
    assert masked({"documento": "000123456"}) == {"documento": "000123456"}


def test_a_cnpj_is_masked_unless_it_is_a_businesss():
    about = {"cnpj": DOTTED_CNPJ, "note": f"CNPJ {DOTTED_CNPJ}"}
    shown = masked({"cliente": about, "transportadora": dict(about), "product": {"description": about["note"]}})
    assert shown == {
        "cliente": {"cnpj": MASK, "note": f"CNPJ {MASK}"},
        "transportadora": about,
        "product": {"description": about["note"]},
    }


def test_keys_that_hold_personal_data_are_hidden_and_stay_apart():
    shown = masked({EMAIL: True, "bia@example.test": 2, DOTTED_CPF: None, "total": 4})
    assert list(shown.values()) == [True, 2, None, 4]
    assert [name[:8] for name in shown] == ["[MASKED:"] * 3 + ["total"]


def test_masking_is_noted_once():
    notes = []
    masker().value({"a": "nothing"}, notes)
    assert notes == []
    masker().value({"cpf": CPF}, notes)
    masker().text(EMAIL, notes)
    assert len(notes) == 1


@given(cpfs, st.sampled_from(["{}", "de {}.", "({})", "7,{},19.90", "a\n{}\nb"]), st.booleans())
def test_every_valid_cpf_is_found(number, text, is_dotted):
    assert masked(text.format(cpf.format(number) if is_dotted else number)) == text.format(MASK)


@given(st.integers(10**11, 10**12 - 1), st.sampled_from(["", "-01"]))
def test_no_thirteen_digit_order_id_is_taken_for_a_card(number, suffix):
    text = f"See {number}{luhn.calc_check_digit(str(number))}{suffix}"
    assert masked(text) == text


@given(st.lists(st.sampled_from([CPF, CARD, DOTTED_CNPJ, "cpf", "a", "%40", "@", "b.com", *" .-/_+(1"]), max_size=8))
def test_the_quick_check_passes_nothing_that_a_scan_would_find(parts):
    text = "".join(parts)
    assert not is_harmless(text) or all(masked_text(text, scan) is text for scan in Scan)
