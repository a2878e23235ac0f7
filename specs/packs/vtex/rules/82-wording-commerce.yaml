# As 80-wording.yaml, for promotions, coupons, B2B and the marketplace. Model-labelled.

# Promotions and coupons

- match: POST /api/rnb/pvt/calculatorconfiguration
  wording:
    one: {en: promotion, pt-br: promoção}
    many: {en: promotions, pt-br: promoções}
    id: "{idCalculatorConfiguration}"
    name: {value: name}
    fields:
      name: {en: Name, pt-br: Nome}
      description: {en: Description, pt-br: Descrição}
      type: {en: Kind, pt-br: Tipo}
      origin: {en: Sales origin, pt-br: Origem da venda}
      isActive: {en: Active, pt-br: Ativa}
      isArchived: {en: Archived, pt-br: Arquivada}
      beginDateUtc: {en: Start, pt-br: Início}
      endDateUtc: {en: End, pt-br: Fim}
      cumulative: {en: Adds to other promotions, pt-br: Acumula com outras promoções}
      discountType: {en: Kind of discount, pt-br: Tipo de desconto}
      percentualDiscountValue: {en: Discount (%), pt-br: Desconto (%)}
      nominalDiscountValue: {en: Discount, pt-br: Desconto}
      percentualShippingDiscountValue: {en: Shipping discount (%), pt-br: Desconto no frete (%)}
      nominalShippingDiscountValue: {en: Shipping discount, pt-br: Desconto no frete}
      absoluteShippingDiscountValue: {en: Highest shipping price, pt-br: Valor máximo do frete}
      maximumUnitPriceDiscount: {en: Highest price of an item, pt-br: Preço máximo por item}
      totalValueFloor: {en: Smallest order, pt-br: Pedido mínimo}
      totalValueCeling: {en: Largest order, pt-br: Pedido máximo}
      maxUsage: {en: Most uses, pt-br: Limite de usos}
      maxUsagePerClient: {en: Most uses by one customer, pt-br: Limite de usos por cliente}
      utmSource: {en: UTM source, pt-br: UTM source}
      utmCampaign: {en: UTM campaign, pt-br: UTM campaign}
      idsSalesChannel: {en: Trade policies, pt-br: Políticas comerciais}
      brands.name: {en: Brand, pt-br: Marca}
      brands.id: {en: Brand id, pt-br: Id da marca}
      brandsAreInclusive: {en: Includes those brands, pt-br: Inclui essas marcas}
      categories.name: {en: Category, pt-br: Categoria}
      categories.id: {en: Category id, pt-br: Id da categoria}
      categoriesAreInclusive: {en: Includes those categories, pt-br: Inclui essas categorias}
      products.name: {en: Product, pt-br: Produto}
      products.id: {en: Product id, pt-br: Id do produto}
      productsAreInclusive: {en: Includes those products, pt-br: Inclui esses produtos}
      skus.name: {en: SKU, pt-br: SKU}
      skus.id: {en: SKU id, pt-br: Id do SKU}
      skusAreInclusive: {en: Includes those SKUs, pt-br: Inclui esses SKUs}
      collections.name: {en: Collection, pt-br: Coleção}
      collections.id: {en: Collection id, pt-br: Id da coleção}
      collectionsIsInclusive: {en: Includes those collections, pt-br: Inclui essas coleções}
    warnings:
      whole_store:
        when: >-
          after.isActive && !(after.brands || after.categories || after.products || after.skus || after.collections
          || after.listSku1BuyTogether || after.collections1BuyTogether)
        text:
          en: "No brand, category, collection or product narrows it, so it covers the whole catalogue."
          pt-br: "Nenhuma marca, categoria, coleção ou produto a restringe, então ela vale para todo o catálogo."
      deep_discount:
        when: >-
          after.percentualDiscountValue >= `50`
        text:
          en: The discount is half of the price or more.
          pt-br: O desconto é de metade do preço ou mais.
      no_end:
        when: >-
          after.isActive && !(after.endDateUtc)
        text:
          en: It has no end date.
          pt-br: Ela não tem data de término.

- match: POST /api/rnb/pvt/archive/calculatorConfiguration/{idCalculatorConfiguration}
  wording:
    one: {en: promotion to archive, pt-br: promoção a arquivar}
    many: {en: promotions to archive, pt-br: promoções a arquivar}

- match: POST /api/rnb/pvt/unarchive/calculatorConfiguration/{idCalculatorConfiguration}
  wording:
    one: {en: promotion to bring back, pt-br: promoção a desarquivar}
    many: {en: promotions to bring back, pt-br: promoções a desarquivar}

- match:
    - POST /api/rnb/pvt/coupon
    - POST /api/rnb/pvt/coupons
  wording:
    id: "{couponCode}"
    fields:
      couponCode: {en: Code, pt-br: Código}
      utmSource: {en: UTM source, pt-br: UTM source}
      utmCampaign: {en: UTM campaign, pt-br: UTM campaign}
      isArchived: {en: Archived, pt-br: Arquivado}
      maxUsage: {en: Most uses, pt-br: Limite de usos}
      maxItemsPerClient: {en: Most items for one customer, pt-br: Limite de itens por cliente}
      expirationIntervalPerUse: {en: Time between uses, pt-br: Intervalo entre usos}

- match: POST /api/rnb/pvt/coupon
  wording:
    one: {en: coupon, pt-br: cupom}
    many: {en: coupons, pt-br: cupons}

- match: POST /api/rnb/pvt/coupons
  wording:
    one: {en: batch of coupons, pt-br: lote de cupons}
    many: {en: batches of coupons, pt-br: lotes de cupons}
    fields:
      quantity: {en: Coupons to create, pt-br: Cupons a criar}

- match: POST /api/rnb/pvt/archive/coupon/{couponCode}
  wording:
    one: {en: coupon to archive, pt-br: cupom a arquivar}
    many: {en: coupons to archive, pt-br: cupons a arquivar}

- match: POST /api/rnb/pvt/unarchive/coupon/{couponCode}
  wording:
    one: {en: coupon to bring back, pt-br: cupom a desarquivar}
    many: {en: coupons to bring back, pt-br: cupons a desarquivar}

# B2B and marketplace

- match: POST /api/organization-units/v1
  wording:
    one: {en: new organization unit, pt-br: nova unidade organizacional}
    many: {en: new organization units, pt-br: novas unidades organizacionais}
    name: {value: name}
    fields:
      name: {en: Name, pt-br: Nome}

- match: POST /api/vtexid/organization-units/{organizationUnitId}/users
  wording:
    one: {en: addition of users to a unit, pt-br: inclusão de usuários em unidade}
    many: {en: additions of users to a unit, pt-br: inclusões de usuários em unidade}
    fields:
      userIds: {en: Users, pt-br: Usuários}

- match: POST /api/license-manager/storefront/roles/assign
  wording:
    one: {en: buyer's role, pt-br: papel de comprador}
    many: {en: buyers' roles, pt-br: papéis de comprador}
    id: "{userId}"
    fields:
      roleId: {en: Role, pt-br: Papel}
      userId: {en: User, pt-br: Usuário}

- match: PATCH /seller-register/pvt/sellers/{sellerId}
  wording:
    one: {en: seller, pt-br: seller}
    many: {en: sellers, pt-br: sellers}
    fields:
      operation: {en: Action, pt-br: Ação}
      path: {en: Field, pt-br: Campo}
      value: {en: Value, pt-br: Valor}

- match: PUT /seller-register/pvt/sellers/{sellerId}/commissions
  wording:
    one: {en: change of a seller's commissions, pt-br: alteração de comissões de seller}
    many: {en: changes of sellers' commissions, pt-br: alterações de comissões de seller}
    fields:
      categoryId: {en: Category id, pt-br: Id da categoria}
      categoryFullPath: {en: Category, pt-br: Categoria}
      productCommissionPercentage: {en: Commission on products (%), pt-br: Comissão sobre produtos (%)}
      freightCommissionPercentage: {en: Commission on shipping (%), pt-br: Comissão sobre o frete (%)}

- match: POST /seller-register/pvt/seller-leads
  wording:
    one: {en: invitation to a seller, pt-br: convite a seller}
    many: {en: invitations to sellers, pt-br: convites a sellers}
    fields:
      sellerName: {en: Seller, pt-br: Seller}
      sellerEmail: {en: Email, pt-br: E-mail}
      salesChannel: {en: Trade policy, pt-br: Política comercial}

- match:
    - PUT /suggestions/{sellerId}/{sellerskuid}/versions/{version}/matches/{matchid}
    - PUT /suggestions/matches/action/{actionName}
  wording:
    one: {en: decision on received SKUs, pt-br: decisão sobre SKUs recebidos}
    many: {en: decisions on received SKUs, pt-br: decisões sobre SKUs recebidos}

- match: POST /sku-binding/pvt/skuseller/activate/{sellerId}/{skuSellerId}
  wording:
    one: {en: seller's offer to activate, pt-br: oferta de seller a ativar}
    many: {en: sellers' offers to activate, pt-br: ofertas de seller a ativar}

- match: POST /sku-binding/pvt/skuseller/inactivate/{sellerId}/{skuSellerId}
  wording:
    one: {en: seller's offer to deactivate, pt-br: oferta de seller a desativar}
    many: {en: sellers' offers to deactivate, pt-br: ofertas de seller a desativar}
