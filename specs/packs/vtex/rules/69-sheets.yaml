# The spreadsheets that staff may upload. The heading words are model-labelled.

- match: PUT /pricing/prices/{itemId}
  sheet:
    title: {en: Prices, pt-br: Preços}
    columns:
      itemId: &sku
        type: id
        label: {en: SKU id, pt-br: Id do SKU}
        headings: [SKU id, Id do SKU, Id SKU, Item id, SKU, Id]
        codes:
          label: {en: Reference code, pt-br: Código de referência}
          headings:
            - SKU reference code
            - Código de referência do SKU
            - Código referência SKU
            - Reference code
            - Código de referência
            - Cód. referência
            - Cód. ref.
            - Ref id
            - Reference
            - Referência
            - Ref
            - Código do SKU
            - Código SKU
            - Code
            - Código
            - Cód.
          lookups:
            - {read: POST /api/catalog_system/pub/sku/stockkeepingunitidsbyrefids, argument: body, at_once: 100}
            - {read: "GET /api/catalog_system/pvt/sku/stockkeepingunitidbyrefid/{refId}", argument: refId}
      basePrice:
        type: money
        label: {en: Base price, pt-br: Preço base}
        headings:
          - New price
          - Novo preço
          - Preço novo
          - Base price
          - Preço base
          - Preço por
          - Preço de venda
          - Preço venda
          - Selling price
          - Price
          - Preço
          - Por
          - Valor
      listPrice:
        type: money
        optional: true
        label: {en: List price, pt-br: Preço de lista}
        headings: [Preço de, Preço lista, De]
      costPrice:
        type: money
        optional: true
        label: {en: Cost price, pt-br: Preço de custo}
        headings: [Preço custo, Cost, Custo]

- match: PATCH /api/logistics/pvt/inventory/skus/{skuId}/warehouses/{warehouseId}/quantity
  sheet:
    title: {en: Stock, pt-br: Estoque}
    columns:
      skuId: *sku
      quantity:
        type: count
        label: {en: Quantity, pt-br: Quantidade}
        headings:
          [New quantity, Nova quantidade, New stock, Novo estoque, Total quantity, Quantidade total, Quantity, Quantidade,
           Qty, Qtd, Qtde, Count, Contagem, Saldo, Stock, Estoque]
      warehouseId:
        type: text
        label: {en: Warehouse, pt-br: Depósito}
        headings: [Warehouse id, Id do estoque, Id do depósito, Warehouse, Depósito, Armazém, Centro de distribuição, CD]
        choices: {read: GET /api/logistics/pvt/configuration/warehouses, value: "[].[id, name]"}
