overlay: 1.0.0
info: {title: What agents should know about the sample shop, version: "1"}
actions:
  - target: $.paths['/products'].get
    update:
      x-portaria:
        description: >-
          Lists products, without prices or stock. Use when looking for a product or its id.
  - target: $.paths['/products'].post
    update:
      x-portaria:
        risk: write
        wording:
          one: {en: new product, pt-br: novo produto}
          many: {en: new products, pt-br: novos produtos}
          name: {value: name}
          fields:
            name: {en: Name, pt-br: Nome}
            description: {en: Description, pt-br: Descrição}
            category: {en: Category, pt-br: Categoria}
            tags: {en: Tags, pt-br: Etiquetas}
            active: {en: Shown to shoppers, pt-br: Exibido aos clientes}
        description: >-
          Adds a product, with no price and no stock. Use when the store starts to sell something new.
  - target: $.paths['/products/{productId}'].get
    update:
      x-portaria:
        description: >-
          Returns one product. Use when you have its id, and before changing it.
  - target: $.paths['/products/{productId}'].put
    update:
      x-portaria:
        risk: write
        merge: {omit: [id]}
        wording:
          one: {en: product, pt-br: produto}
          many: {en: products, pt-br: produtos}
          name: {value: name}
          fields:
            name: {en: Name, pt-br: Nome}
            description: {en: Description, pt-br: Descrição}
            category: {en: Category, pt-br: Categoria}
            tags: {en: Tags, pt-br: Etiquetas}
            active: {en: Shown to shoppers, pt-br: Exibido aos clientes}
        description: >-
          Updates a product. Use when its name, description, category, tags or visibility must change.
  - target: $.paths['/prices/{productId}'].get
    update:
      x-portaria:
        description: >-
          Returns a product's price, list price and cost. Use when asked what it sells for. Amounts are in cents
          (12990 is 129.90).
  - target: $.paths['/prices/{productId}'].put
    update:
      x-portaria:
        merge: {creates: true, omit: [productId]}
        money: {amount: cents, listAmount: cents, costAmount: cents}
        wording:
          one: {en: price, pt-br: preço}
          many: {en: prices, pt-br: preços}
          name: {read: "GET /products/{productId}", value: name}
          fields:
            amount: {en: Price, pt-br: Preço}
            listAmount: {en: List price, pt-br: Preço de lista}
            costAmount: {en: Cost, pt-br: Custo}
          warnings:
            below_cost:
              when: after.amount < after.costAmount
              text: {en: The new price is below the cost., pt-br: O novo preço fica abaixo do custo.}
            above_list_price:
              when: after.amount > after.listAmount
              text:
                en: The new price is above the list price, so no discount will show.
                pt-br: O novo preço fica acima do preço de lista, então nenhum desconto será exibido.
        description: >-
          Sets a product's price, list price or cost. Use when a price or discount must change. Amounts are in cents
          (12990 is 129.90).
  - target: $.paths['/stock/{productId}'].get
    update:
      x-portaria:
        description: >-
          Returns how many units of a product are in stock. Use when asked whether it is available.
  - target: $.paths['/prices/{productId}'].put
    update:
      x-portaria:
        sheet:
          title: {en: Prices, pt-br: Preços}
          columns:
            productId: &product
              type: id
              label: {en: Product id, pt-br: Id do produto}
              headings: [Id, SKU, SKU id, Product, Produto, Código]
            amount:
              type: money
              label: {en: Price, pt-br: Preço}
              headings: [New price, Novo preço, Preço novo, Preço por, Preço de venda, Valor]
            listAmount: {type: money, optional: true, label: {en: List price, pt-br: Preço de lista}, headings: [Preço de]}
            costAmount: {type: money, optional: true, label: {en: Cost, pt-br: Custo}, headings: [Preço de custo]}
  - target: $.paths['/stock/{productId}'].put
    update:
      x-portaria:
        merge: {omit: [productId]}
        description: >-
          Overwrites a product's stock count. Use when stock has been counted.
        wording:
          one: {en: stock count, pt-br: contagem de estoque}
          many: {en: stock counts, pt-br: contagens de estoque}
          name: {read: "GET /products/{productId}", value: name}
          fields: {quantity: {en: Quantity, pt-br: Quantidade}}
        sheet:
          title: {en: Stock, pt-br: Estoque}
          columns:
            productId: *product
            quantity: {type: count, label: {en: Quantity, pt-br: Quantidade}, headings: [Stock, Estoque, Qty, Qtd, Saldo]}
  - target: $.paths['/stock/{productId}/adjustments'].post
    update:
      x-portaria:
        risk: write
        wording:
          one: {en: stock adjustment, pt-br: ajuste de estoque}
          many: {en: stock adjustments, pt-br: ajustes de estoque}
          name: {read: "GET /products/{productId}", value: name}
          fields:
            change: {en: Units added, pt-br: Unidades acrescentadas}
        description: >-
          Adds units to a product's stock, or removes them. Use when a delivery arrives or a count is off.
  - target: $.paths['/orders'].get
    update:
      x-portaria:
        description: >-
          Lists orders, newest first. Use when looking for an order or totalling sales. Amounts are in cents, and
          cancelled orders are included unless you filter by status.
  - target: $.paths['/orders/{orderId}'].get
    update:
      x-portaria:
        description: >-
          Returns one order with its items, shopper and notes. Use when you have its id. Amounts are in cents.
  - target: $.paths['/orders/{orderId}/notes'].post
    update:
      x-portaria:
        risk: write
        wording:
          one: {en: order note, pt-br: anotação de pedido}
          many: {en: order notes, pt-br: anotações de pedido}
          fields:
            text: {en: Text, pt-br: Texto}
        description: >-
          Adds a staff note to an order. Use when recording a contact or a decision for colleagues.
  - target: $.paths['/orders/{orderId}/cancel'].post
    update:
      x-portaria:
        wording:
          one: {en: order cancellation, pt-br: cancelamento de pedido}
          many: {en: order cancellations, pt-br: cancelamentos de pedido}
        description: >-
          Cancels a paid order and returns its items to stock, which cannot be undone. Use when the shopper has
          decided not to go ahead. A shipped order is refused.
