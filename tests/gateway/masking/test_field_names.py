import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gateway.masking import MASK, Masker, SecretMask
from tests.gateway.masking.support import EMAIL, masked, masker, nested, operation

PERSONAL = """
    firstName last_name FIRSTNAME customer_lastname sobrenome apellidos nomeCompleto dataNascimento fecha_de_nacimiento
    cpf cpfCliente cpf_cnpj rg dni ssn ipAddress
    phone phone2 homePhone phone_number telefone telefoneComercial teléfono cliente.celular customer.email
    address endereço enderecoEntrega logradouro street addressStreet address_line_1 bairro dirección calle
    cep postalCode zip_code código_postal
    customerName nomeCliente nome_do_destinatario nombreComprador customername
    customer.name cliente.nome buyer.data.name comprador.nombre destinatario.nome clientProfileData.document
    user.profile.name customers.1042.name customer.phones.number cliente.documento.numero customer.gender
    shippingAddress.name endereco.numero endereco.complemento address.location.lat addressNumber
    cardNumber numeroCartao card.number card.bin lastDigits last4 card.expiry exp_month expireYear cardHolder
    seller.contact.name seller.cpf store.orders.shippingAddress.street order.items.recipient.name
""".split()  # noqa: SIM905
READABLE = """
    name nome nombre number numero document gender complemento productName nomeProduto produto.nome items.name
    customer.id customerId idCliente cliente.codigo cliente.numero customer.group.name customerGroupName tipoCliente
    customer.orders.items.name customer.items.name category.fullName account.name shipping.name shippingMethodName
    address.city address.state endereco.uf address.country addressType addressId phoneType phoneModel headphone
    email_status zipCodeStart documentType card.brand warehouse.bin product.expiry_month numeroPedido
    warehouse.address.street pickupStoreInfo.address.postalCode store_phone telefoneLoja emitente.cnpj
""".split()  # noqa: SIM905


@pytest.mark.parametrize("path", PERSONAL)
def test_a_usual_personal_field_is_masked_with_no_pack(path):
    assert masked(nested(path, "Planted 12")) == nested(path, MASK)


@pytest.mark.parametrize("path", READABLE)
def test_a_field_that_only_sounds_personal_stays_readable(path):
    assert masked(nested(path, "Planted 12")) == nested(path, "Planted 12")


@pytest.mark.parametrize(
    ("name", "personal", "other"),
    [
        ("mobile", "11 99999-0000", "banner.png"),
        ("telefoneRecado", 1133334444, "2026-01-02"),
        ("tax_id", "12-3456789", "standard"),
        ("email", "ana@localhost", "weekly"),
        ("cliente", "Ana Lima", "cus_123"),
    ],
)
def test_a_doubtful_field_is_masked_if_its_value_looks_the_part(name, personal, other):
    assert masked([{name: personal}, {name: other}]) == [{name: MASK}, {name: other}]


@pytest.mark.parametrize(
    ("route", "path", "is_masked"),
    [
        ("/customers/{id}", "name", True),
        ("/v3/clientes", "data.nome", True),
        ("/customers/search", "items.name", True),
        ("/customers/{id}/addresses", "number", True),
        ("/customers/{id}/carts", "name", False),
        ("/carts/{id}/customer", "items.name", False),
        ("/products", "name", False),
        ("/warehouses/{id}", "address.street", False),
    ],
)
def test_the_route_is_the_parent_of_a_replys_own_fields(route, path, is_masked):
    assert masked(nested(path, "Ana"), route) == nested(path, MASK if is_masked else "Ana")


def test_what_locates_a_person_is_masked_beside_their_address():
    reply = {"shipping": {"name": "Ana", "address": {"city": "Recife"}}, "street": "Rua A", "lat": -8.05, "number": 7}
    assert masked(reply) == reply | {
        "shipping": {"name": MASK, "address": {"city": "Recife"}},
        "street": MASK,
        "lat": MASK,
    }


def test_booleans_and_blanks_are_never_masked():
    reply = {"isEmailVerified": True, "phone": False, "hasPassword": True, "cpf": None, "email": "", "phones": []}
    assert masked(reply, personal_fields=["*email*", "phone*"], secret_fields=["*password"]) == reply


def test_a_validation_message_under_a_personal_name_stays_readable():
    reply = {"errors": {"phone": ["is too short"], "email": [f"{EMAIL} is taken"], "first_name": "Ana"}}
    assert masked(reply) == {"errors": {"phone": ["is too short"], "email": [f"{MASK} is taken"], "first_name": MASK}}


def test_a_pair_is_masked_by_its_name():
    def pairs(**values):
        return {"fields": [{"name": name, "value": value} for name, value in values.items()]}

    reply = pairs(cardHolder="Ana", currency="BRL", pin=1234, nick="ani", Phone=19990, note=f"to {EMAIL}")
    assert masked(reply, secret_fields=["pin"], personal_fields=["fields.nick"]) == pairs(
        cardHolder=MASK, currency="BRL", pin=MASK, nick=MASK, Phone=19990, note=f"to {MASK}"
    )
    specifications = {"specifications": [{"name": "Telefone", "value": "Sem fio"}]}
    assert masked(specifications) == specifications


def test_a_document_inside_a_text_is_masked_too():
    inner = json.dumps({"firstName": "Ana", "city": "Recife", "pin": "1"})
    reply = {"whole": inner, "cut": inner[:25], "xml": "<?xml?><dest><CPF>1</CPF></dest>", "other": '{"a": 1.50}'}
    shown = masked(reply, secret_fields=["pin"])
    assert json.loads(shown.pop("whole")) == {"firstName": MASK, "city": "Recife", "pin": MASK}
    assert shown == {"cut": MASK, "xml": MASK, "other": '{"a": 1.50}'}


def test_a_marked_path_matches_by_its_end_whatever_its_case():
    reply = {"Tag": "a", "box": [{"TAG": "b", "inner": {"tag": "c"}}], "extraSeal": {"x": 1}}
    assert masked(reply, personal_fields=["$.tag"]) == reply | {"Tag": MASK}
    assert masked(reply, personal_fields=["box.tag"])["box"] == [{"TAG": MASK, "inner": {"tag": "c"}}]
    assert masked(reply, personal_fields=["*seal"]) == reply | {"extraSeal": MASK}


def test_a_public_field_is_exempt_from_names_values_and_marks_but_a_secret_is_not():
    reply = {
        "help": {"phone": "1133334444", "text": EMAIL, "pin": "1"},
        "guest": {"tier": "gold", "x": "y"},
        "cep": "1",
    }
    shown = masked(reply, public_fields=["help", "pin", "guest.tier"], personal_fields=["guest"], secret_fields=["pin"])
    assert shown == {"help": reply["help"] | {"pin": MASK}, "guest": {"tier": "gold", "x": MASK}, "cep": MASK}


def test_one_operations_exemption_does_not_uncover_anothers_data():
    both = (operation(public_fields=["phone"]), operation("/things/people"))
    assert Masker(1, SecretMask([]), both, True).value({"phone": "1"}, []) == {"phone": MASK}


def test_a_store_that_shows_personal_data_still_hides_secrets():
    reply, notes = {"id": EMAIL, "cpf": "1", "fields": [{"name": "pin", "value": "1"}], "text": '{"pin":"1"}'}, []
    shown = masker(hides=False, secret_fields=["pin"]).value(reply, notes)
    assert shown == {"id": EMAIL, "cpf": "1", "fields": [{"name": "pin", "value": MASK}], "text": f'{{"pin":"{MASK}"}}'}
    assert notes == []


def test_a_credential_that_holds_an_email_address_is_masked_whole():
    secret = f"{EMAIL}/token:s3cret"
    assert masked({"error": f"bad {secret}"}, secrets=[secret]) == {"error": f"bad {MASK}"}


def test_fields_are_still_masked_after_more_keys_than_are_remembered():
    reply = {str(number): {"phone": "1"} for number in range(6_000)}
    assert masked(reply) == {name: {"phone": MASK} for name in reply}


@pytest.mark.parametrize(
    ("text", "is_withheld"),
    [
        ("<pedido><cliente><nome>Ana</nome></cliente></pedido>", True),
        ('<order phone="1"/>', True),
        ('<field name="cpf">1</field>', True),
        ("id;Endereço\n1;Rua A", True),
        ('"First Name","Total"\n"Ana",1', True),
        ("id=1&telefone=2", True),
        ("<produto><nome>Caneca</nome></produto>", False),
        ("sku,name\n1,Mug", False),
        ("Missing: phone, address", False),
        ("<!DOCTYPE html><html><h1>Not Found</h1><address>Apache</address></html>", False),
    ],
)
def test_text_that_names_a_personal_field_is_withheld(text, is_withheld):
    assert masker().has_hidden_field(text) is is_withheld
    assert not masker(hides=False).has_hidden_field(text)


names = st.sampled_from(["name", "value", "id", "customer", "address", "errors", "items", "lat"]) | st.text(max_size=8)
json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | names | st.just(f"x {EMAIL}"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(names | st.just(EMAIL), inner, max_size=4),
)


@given(json_values)
def test_no_email_address_passes_wherever_it_is(value):
    assert EMAIL not in json.dumps(masked(value))
    assert masked(value, hides=False) == value
