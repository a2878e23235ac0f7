# The words of field names, in English, Portuguese and Spanish. Write them in lower case, without accents and in the
# singular. A phrase has underscores, and also matches in camelCase or run together. The longest phrase wins.

# Fields that hold personal data.
fields:
  # Wherever they are.
  personal: >-
    first_name last_name middle_name given_name family_name maiden_name surname forename mother_name
    primeiro_nome ultimo_nome sobrenome nome_social nome_mae nome_da_mae nome_pai nome_do_pai
    primer_nombre segundo_nombre apellido
    birth_date birthday birth_day date_of_birth dob born_on place_of_birth nascimento data_nasc dt_nasc nacimiento
    cpf cpf_cnpj cnpj_cpf rg ssn social_security_number passport_number national_id drivers_license driver_license
    cnh numero_passaporte numero_pasaporte dni curp cuil cedula
    card_number cc_number card_holder cc_owner name_on_card first_digits last_digits last_four cc_last cvv cvc
    iban bank_account_number pix_key chave_pix
    ip ip_address user_agent
  # Unless they are a business's, such as a warehouse's.
  contact: >-
    phone telephone telefone fone telefono
    address street logradouro endereco rua calle direccion domicilio
    neighborhood neighbourhood bairro barrio colonia
    postal_code post_code zip zip_code cep codigo_postal house_number
    cnpj cuit rut ruc nit nif vat_number tax_vat tax_number taxpayer_id inscricao_estadual state_inscription
  # The same, but these words have other meanings: outside a person or an address, the value must look the part too.
  doubtful: >-
    email e_mail mail correo correo_electronico mobile cell cell_phone celular movil whatsapp whats_app tel fax
    tax_id vat_id rfc passport passaporte pasaporte
  # Unless they are a product's or a business's.
  identifying: >-
    full_name real_name nome_completo nombre_completo
    exp_month exp_year expiry_month expiry_year expire_month expire_year expiration_month expiration_year

  # Only under these subjects.
  of_person: >-
    name nome nombre nickname nick_name apelido username login document documento doc identification
    identificacao identificacion identidade gender genero sexo age idade edad latitude longitude lat lng
    complement complemento
  of_address: name nome nombre number numero num line linha linea reference referencia formatted
  of_card: >-
    name nome nombre number numero num pan bin iin last expiry expiration expiry_date expiration_date validade
    vencimiento security_code codigo_seguranca
  of_identifier: number numero num value valor
  # In an address, or beside one.
  locating: >-
    complement complemento apartment apartamento apto suite floor andar piso
    latitude longitude lat lng lon geo_coordinate coordinate coordenada

# What the fields under a name are about.
subjects:
  person: >-
    customer client shopper buyer purchaser consumer user person people individual contact member subscriber guest
    recipient receiver sender addressee payer holder card_holder owner employee operator driver passenger patient reviewer
    requester author assignee attendee beneficiary ship_to bill_to sold_to
    cliente comprador consumidor usuario pessoa contato membro assinante hospede destinatario remetente recebedor
    pagador devedor sacado tomador titular portador responsavel funcionario motorista passageiro paciente favorecido
    autor persona contacto miembro suscriptor remitente receptor empleado pasajero beneficiario
  # Its id may be a person's tax number, and its name is seldom a person's.
  account: account conta cuenta profile perfil wallet carteira
  address: address street endereco logradouro rua direccion domicilio calle
  # Its `name` is a recipient's beside an address, and otherwise a method's.
  delivery: shipping billing delivery entrega cobranca envio facturacion
  card: card credit_card debit_card cartao cartao_credito tarjeta
  payment: payment pagamento pago
  # One of a person's numbers, given as an object.
  identifier: phone telephone telefone fone telefono celular mobile email e_mail tax_id passport cpf rg
  document: document documento doc identification identificacao identificacion
  business: >-
    store shop seller merchant warehouse dock pickup_point pickup_store pickup_location carrier courier supplier vendor
    manufacturer branch facility acquirer marketplace transport_company shipping_company locations
    loja lojista deposito armazem transportadora fornecedor fabricante filial emitente
    tienda almacen bodega sucursal proveedor transportista emisor
  product: >-
    product item line_item sku variant category brand collection specification image gift_card model part book
    produto itens variacao categoria marca especificacao imagem modelo livro producto articulo imagen libro
  record: >-
    order invoice tracking transaction shipment package receipt coupon promotion ticket
    pedido nota_fiscal nf nfe fatura rastreio rastreamento transacao boleto cupom protocolo
    orden factura seguimiento guia
  # Lists of messages, under the names of the fields that they are about.
  complaints: errors erros errores model_state

# A field that identifies a record.
ids: >-
  id uid uuid guid identifier identificador key chave clave code codigo cod ref reference referencia slug handle cursor
  starting_after ending_before sku ean gtin upc isbn ncm barcode bar_code nsu tid sequence serial timestamp
numbers: number numero num nro
# What a product is called, or how it is described.
labels: name nome nombre title titulo description descricao descripcion value valor

# Beside a personal field's name, these make it a fact about that field: `phoneType`, `hasAddress`, `zipCodeStart`.
facts: >-
  type tipo kind class group grupo segment status count total quantity quantidade amount price fee length size limit
  is has use allow require required enabled verified verification valid validation check confirmed consent opt
  format mask regex pattern label template subject error at updated created source provider url web hook webhook
  start end min max range interval inicial faixa code_from code_to postal_code_from postal_code_to zip_code_from
  zip_code_to address_name city cidade municipio ciudad state estado uf province region country pais

# These change nothing: `customerData`, `nome_do_cliente`, `homePhone`, and `/customers/search`.
fillers: >-
  data dados datos info information detail attribute result list lista record registro row entry edge node content
  payload response retorno value object profile perfil location geo geo_location
  of the de do da del
  home work personal primary secondary main default current new old other additional alternate available selected
  legal display preferred external internal
  principal residencial comercial secundario alternativo padrao final externo
  search query find get retrieve create update bulk batch all me json xml pesquisa buscar consultar listar
# At the top of a reply, this is the list of whatever was asked for.
lists: item itens

# In a list of name and value pairs.
pair_names: name key field field_name attribute attribute_code attribute_name label nome chave campo nombre clave
pair_values: value field_value attribute_value valor

# In text, the number beside one of these is personal, whatever its check digits.
text_labels:
  # In an id too.
  sure: cpf cuil dni ssn cedula cédula
  likely: >-
    cnpj cuit rg cnh rut ruc nit nif cep tel fone telefone telefono teléfono phone celular cel whatsapp
    passport passaporte pasaporte
  # The number after one of these is no tax or card number, whatever its check digits.
  harmless: >-
    order orders pedido pedidos orden sku ean gtin ref id ids product products produto producto item items nf nfe
    invoice nota fatura factura tracking rastreio rastreamento protocolo nsu tid serial v
