# How everyday writes are put to the person who reviews them. All of these labels are model-labelled.
# A field with no label here is shown by its description in VTEX's documents.

# Names that take a read

- match:
    - PUT /pricing/prices/{itemId}
    - DELETE /pricing/prices/{itemId}
    - PATCH /pricing/prices/{itemId}/fixed
    - POST /pricing/prices/{itemId}/fixed/{priceTableId}
    - DELETE /pricing/prices/{itemId}/fixed/{priceTableId}
  wording:
    name:
      read: GET /api/catalog_system/pvt/sku/stockkeepingunitbyid/{skuId}
      arguments: {skuId: "{itemId}"}
      value: NameComplete

- match:
    - PUT /api/logistics/pvt/inventory/skus/{skuId}/warehouses/{warehouseId}
    - PATCH /api/logistics/pvt/inventory/skus/{skuId}/warehouses/{warehouseId}/*
    - PUT /api/logistics/pvt/inventory/items/{skuId}/warehouses/{warehouseId}/supplyLots/{supplyLotId}
    - PUT /api/catalog/pvt/stockkeepingunit/{skuId}
    - POST /api/catalog/pvt/stockkeepingunit/{skuId}/ean/{ean}
    - POST /api/catalog/pvt/stockkeepingunit/{skuId}/file
    - PUT /api/catalog/pvt/stockkeepingunit/{skuId}/file/reorder
    - PUT /api/catalog/pvt/stockkeepingunit/{skuId}/specificationvalue
  wording:
    name: {read: "GET /api/catalog_system/pvt/sku/stockkeepingunitbyid/{skuId}", value: NameComplete}

- match:
    - PUT /api/catalog/pvt/product/{productId}/specificationvalue
    - PUT /api/catalog/pvt/product/{productId}/language
    - POST /api/catalog/pvt/product/{productId}/salespolicy/{tradepolicyId}
  wording:
    name: {read: "GET /api/catalog/pvt/product/{productId}", value: Name}

- match:
    - POST /api/rnb/pvt/archive/calculatorConfiguration/{idCalculatorConfiguration}
    - POST /api/rnb/pvt/unarchive/calculatorConfiguration/{idCalculatorConfiguration}
  wording:
    name: {read: "GET /api/rnb/pvt/calculatorconfiguration/{idCalculatorConfiguration}", value: name}

- match:
    - POST /api/pvt/transactions/{transactionId}/settlement-request
    - POST /api/pvt/transactions/{transactionId}/refunding-request
    - POST /api/pvt/transactions/{transactionId}/cancellation-request
  wording:
    name:
      read: GET /api/pvt/transactions/{transactionId}
      value: fields[?name == 'orderId'].value | [0]
    fields:
      value: {en: Amount, pt-br: Valor}

# Prices

- match: PUT /pricing/prices/{itemId}
  wording:
    one: {en: price, pt-br: preço}
    many: {en: prices, pt-br: preços}
    fields:
      basePrice: {en: Price, pt-br: Preço}
      listPrice: {en: List price, pt-br: Preço de lista}
      costPrice: {en: Cost, pt-br: Custo}
      markup: {en: Markup (%), pt-br: Markup (%)}
      fixedPrices: {en: Fixed prices, pt-br: Preços fixos}
      fixedPrices.value: {en: Fixed price, pt-br: Preço fixo}
      fixedPrices.listPrice: {en: Fixed list price, pt-br: Preço de lista fixo}
      fixedPrices.tradePolicyId: {en: Fixed price's table, pt-br: Tabela do preço fixo}
      fixedPrices.minQuantity: {en: Fixed price's minimum quantity, pt-br: Quantidade mínima do preço fixo}
      fixedPrices.dateRange.from: {en: Fixed price's start, pt-br: Início do preço fixo}
      fixedPrices.dateRange.to: {en: Fixed price's end, pt-br: Fim do preço fixo}
    warnings:
      below_cost:
        when: >-
          after.basePrice < after.costPrice
        text:
          en: The new price is below the cost.
          pt-br: O novo preço fica abaixo do custo.
      fixed_below_cost:
        when: >-
          arguments.fixedPrices && min(after.fixedPrices[].value) < after.costPrice
        text:
          en: A fixed price is below the cost.
          pt-br: Um preço fixo fica abaixo do custo.
      fixed_price_overrides:
        when: >-
          after.basePrice != before.basePrice && after.fixedPrices && !(arguments.fixedPrices)
        text:
          en: "This SKU has a fixed price. Where that applies, shoppers will not see this change."
          pt-br: "Este SKU tem preço fixo. Onde ele vale, o cliente não verá esta alteração."
      above_list_price:
        when: >-
          after.listPrice > `0` && after.basePrice > after.listPrice
        text:
          en: "The new price is above the list price, so no discount will show."
          pt-br: "O novo preço fica acima do preço de lista, então nenhum desconto será exibido."

- match:
    - PATCH /pricing/prices/{itemId}/fixed
    - POST /pricing/prices/{itemId}/fixed/{priceTableId}
  wording:
    one: {en: fixed price, pt-br: preço fixo}
    many: {en: fixed prices, pt-br: preços fixos}
    fields:
      value: {en: Fixed price, pt-br: Preço fixo}
      listPrice: {en: List price, pt-br: Preço de lista}
      tradePolicyId: {en: Price table, pt-br: Tabela de preços}
      minQuantity: {en: Minimum quantity, pt-br: Quantidade mínima}
      dateRange: {en: Period, pt-br: Período}
      dateRange.from: {en: Start, pt-br: Início}
      dateRange.to: {en: End, pt-br: Fim}
    warnings:
      free:
        when: >-
          arguments.body[?value <= `0`]
        text:
          en: A fixed price is zero.
          pt-br: Um preço fixo é zero.

- match: DELETE /pricing/prices/{itemId}/fixed/{priceTableId}
  wording:
    one: {en: deletion of a table's fixed prices, pt-br: exclusão dos preços fixos de uma tabela}
    many: {en: deletions of a table's fixed prices, pt-br: exclusões dos preços fixos de uma tabela}

- match: DELETE /pricing/prices/{itemId}
  wording:
    one: {en: price deletion, pt-br: exclusão de preço}
    many: {en: price deletions, pt-br: exclusões de preço}
    warnings:
      unsellable:
        when: >-
          `true`
        text:
          en: A SKU with no price cannot be sold.
          pt-br: Um SKU sem preço não pode ser vendido.

# Stock and logistics

- match:
    - PUT /api/logistics/pvt/inventory/skus/{skuId}/warehouses/{warehouseId}
    - PATCH /api/logistics/pvt/inventory/skus/{skuId}/warehouses/{warehouseId}/*
  wording:
    fields:
      quantity: {en: Units in stock, pt-br: Unidades em estoque}
      unlimitedQuantity: {en: Unlimited stock, pt-br: Estoque ilimitado}
      dateUtcOnBalanceSystem: {en: Counted at, pt-br: Data da contagem}
      leadTime: {en: Lead time, pt-br: Tempo de preparo}

- match:
    - PUT /api/logistics/pvt/inventory/skus/{skuId}/warehouses/{warehouseId}
    - PATCH /api/logistics/pvt/inventory/skus/{skuId}/warehouses/{warehouseId}/quantity
  wording:
    one: {en: stock count, pt-br: contagem de estoque}
    many: {en: stock counts, pt-br: contagens de estoque}
    warnings:
      sold_out:
        when: >-
          before.quantity > `0` && after.quantity == `0` && !(after.unlimitedQuantity)
        text:
          en: It will be out of stock in this warehouse.
          pt-br: O item ficará esgotado neste estoque.
      unlimited:
        when: >-
          after.unlimitedQuantity && !(before.unlimitedQuantity)
        text:
          en: "It will be sold without limit, whatever the count."
          pt-br: "O item será vendido sem limite, seja qual for a contagem."

- match: PATCH /api/logistics/pvt/inventory/skus/{skuId}/warehouses/{warehouseId}/lead-time
  wording:
    one: {en: lead time, pt-br: tempo de preparo}
    many: {en: lead times, pt-br: tempos de preparo}

- match: PUT /api/logistics/pvt/inventory/items/{skuId}/warehouses/{warehouseId}/supplyLots/{supplyLotId}
  wording:
    one: {en: supply lot, pt-br: lote futuro}
    many: {en: supply lots, pt-br: lotes futuros}
    fields:
      quantity: {en: Units, pt-br: Unidades}
      dateOfSupplyUtc: {en: Arrives, pt-br: Chegada}
      keepSellingAfterExpiration: {en: Keep selling after that date, pt-br: Continuar vendendo após a data}

- match: PUT /api/logistics/pvt/configuration/holidays/{holidayId}
  wording:
    one: {en: holiday, pt-br: feriado}
    many: {en: holidays, pt-br: feriados}
    name: {value: name}
    fields:
      name: {en: Name, pt-br: Nome}
      startDate: {en: Date, pt-br: Data}

- match: PUT /api/logistics/pvt/configuration/pickuppoints/{pickupPointId}
  wording:
    one: {en: pickup point, pt-br: ponto de retirada}
    many: {en: pickup points, pt-br: pontos de retirada}
    name: {value: name}
    fields:
      name: {en: Name, pt-br: Nome}
      description: {en: Description, pt-br: Descrição}
      instructions: {en: Instructions, pt-br: Instruções}
      isActive: {en: Active, pt-br: Ativo}
      address.postalCode: {en: Postal code, pt-br: CEP}
      address.street: {en: Street, pt-br: Rua}
      address.number: {en: Number, pt-br: Número}
      address.city: {en: City, pt-br: Cidade}
      businessHours.dayOfWeek: {en: Day of the week, pt-br: Dia da semana}
      businessHours.openingTime: {en: Opens, pt-br: Abre}
      businessHours.closingTime: {en: Closes, pt-br: Fecha}

# Payments, gift cards and credit

- match: POST /api/pvt/transactions/{transactionId}/refunding-request
  wording:
    one: {en: refund, pt-br: estorno}
    many: {en: refunds, pt-br: estornos}
    fields:
      freight: {en: Shipping, pt-br: Frete}
      tax: {en: Tax, pt-br: Impostos}
      minicart.name: {en: Item, pt-br: Item}
      minicart.value: {en: Item's amount, pt-br: Valor do item}

- match: POST /api/pvt/transactions/{transactionId}/settlement-request
  wording:
    one: {en: payment capture, pt-br: captura de pagamento}
    many: {en: payment captures, pt-br: capturas de pagamento}

- match: POST /api/pvt/transactions/{transactionId}/cancellation-request
  wording:
    one: {en: payment cancellation, pt-br: cancelamento de pagamento}
    many: {en: payment cancellations, pt-br: cancelamentos de pagamento}

- match: POST /api/oms/pvt/orders/{orderId}/payments/{paymentId}/payment-notification
  wording:
    one: {en: payment marked as received, pt-br: pagamento marcado como recebido}
    many: {en: payments marked as received, pt-br: pagamentos marcados como recebidos}

- match: POST /giftcards
  document: VTEX - Giftcard API.json
  wording:
    one: {en: new gift card, pt-br: novo vale-presente}
    many: {en: new gift cards, pt-br: novos vales-presente}
    fields:
      caption: {en: Caption, pt-br: Legenda}
      relationName: {en: Kind, pt-br: Tipo}
      expiringDate: {en: Expires, pt-br: Validade}
      profileId: {en: Customer, pt-br: Cliente}
      currencyCode: {en: Currency, pt-br: Moeda}
      restrictedToOwner: {en: Only for its owner, pt-br: Restrito ao titular}
      multipleCredits: {en: Can be topped up, pt-br: Recarregável}
      multipleRedemptions: {en: Can be used more than once, pt-br: Reutilizável}

- match: POST /giftcards/{giftCardId}/transactions
  document: VTEX - Giftcard API.json
  wording:
    one: {en: gift card transaction, pt-br: transação de vale-presente}
    many: {en: gift card transactions, pt-br: transações de vale-presente}
    fields:
      operation: {en: Credit or debit, pt-br: Crédito ou débito}
      value: {en: Amount, pt-br: Valor}
      description: {en: Description, pt-br: Descrição}

- match: PUT /api/creditcontrol/accounts/{creditAccountId}/creditlimit
  wording:
    one: {en: credit limit, pt-br: limite de crédito}
    many: {en: credit limits, pt-br: limites de crédito}
    fields:
      value: {en: Credit limit, pt-br: Limite de crédito}

- match: POST /api/creditcontrol/accounts/{creditAccountId}/invoices/{invoiceId}/payments
  wording:
    one: {en: bill marked as paid, pt-br: fatura marcada como paga}
    many: {en: bills marked as paid, pt-br: faturas marcadas como pagas}

- match: PUT /api/creditcontrol/accounts/{creditAccountId}/invoices/{invoiceId}/postponement
  wording:
    one: {en: postponed bill, pt-br: fatura adiada}
    many: {en: postponed bills, pt-br: faturas adiadas}
    fields:
      dueDays: {en: Days added, pt-br: Dias a mais}

# Orders, customers and subscriptions

- match: POST /api/oms/pvt/orders/{orderId}/cancel
  wording:
    one: {en: order cancellation, pt-br: cancelamento de pedido}
    many: {en: order cancellations, pt-br: cancelamentos de pedido}
    fields:
      reason: {en: Reason, pt-br: Motivo}

- match: POST /api/oms/pvt/orders/{orderId}/start-handling
  wording:
    one: {en: order to start handling, pt-br: pedido para iniciar o manuseio}
    many: {en: orders to start handling, pt-br: pedidos para iniciar o manuseio}

- match:
    - POST /api/oms/pvt/orders/{orderId}/invoice
    - PATCH /api/oms/pvt/orders/{orderId}/invoice/{invoiceNumber}
  wording:
    fields:
      courier: {en: Carrier, pt-br: Transportadora}
      trackingNumber: {en: Tracking number, pt-br: Código de rastreio}
      trackingUrl: {en: Tracking link, pt-br: Link de rastreio}
      dispatchedDate: {en: Dispatched, pt-br: Data de envio}

- match: POST /api/oms/pvt/orders/{orderId}/invoice
  wording:
    one: {en: invoice, pt-br: nota fiscal}
    many: {en: invoices, pt-br: notas fiscais}
    fields:
      type: {en: Sale (Output) or return (Input), pt-br: Saída (Output) ou devolução (Input)}
      invoiceValue: {en: Amount, pt-br: Valor}
      invoiceNumber: {en: Invoice number, pt-br: Número da nota}
      invoiceKey: {en: Access key, pt-br: Chave de acesso}
      invoiceUrl: {en: Invoice link, pt-br: Link da nota}
      issuanceDate: {en: Issued, pt-br: Emissão}
      items.id: {en: SKU, pt-br: SKU}
      items.price: {en: Item's price, pt-br: Preço do item}
      items.quantity: {en: Quantity, pt-br: Quantidade}
    warnings:
      return:
        when: >-
          arguments.type == 'Input'
        text:
          en: "This is a return invoice, which can refund the shopper."
          pt-br: "Esta é uma nota de devolução, que pode estornar o cliente."

- match: PATCH /api/oms/pvt/orders/{orderId}/invoice/{invoiceNumber}
  wording:
    one: {en: tracking number, pt-br: código de rastreio}
    many: {en: tracking numbers, pt-br: códigos de rastreio}

- match: PUT /api/oms/pvt/orders/{orderId}/invoice/{invoiceNumber}/tracking
  wording:
    one: {en: delivery update, pt-br: atualização de entrega}
    many: {en: delivery updates, pt-br: atualizações de entrega}
    fields:
      isDelivered: {en: Delivered, pt-br: Entregue}
      deliveredDate: {en: Delivered on, pt-br: Data da entrega}
      events.description: {en: Event, pt-br: Evento}
      events.city: {en: City, pt-br: Cidade}
      events.state: {en: State, pt-br: Estado}
      events.date: {en: Date, pt-br: Data}

- match: POST /notes
  wording:
    one: {en: note, pt-br: anotação}
    many: {en: notes, pt-br: anotações}
    fields:
      description: {en: Text, pt-br: Texto}
      target.id: {en: About, pt-br: Referente a}

- match: POST /tasks
  wording:
    one: {en: task, pt-br: tarefa}
    many: {en: tasks, pt-br: tarefas}
    name: {value: name}
    fields:
      name: {en: Name, pt-br: Nome}
      description: {en: Description, pt-br: Descrição}
      priority: {en: Priority, pt-br: Prioridade}
      dueDate: {en: Due, pt-br: Prazo}

- match: PATCH /api/dataentities/CL/documents/*
  wording:
    one: {en: customer's record, pt-br: cadastro de cliente}
    many: {en: customers' records, pt-br: cadastros de cliente}
    fields:
      email: {en: Email, pt-br: E-mail}
      firstName: {en: First name, pt-br: Nome}
      lastName: {en: Last name, pt-br: Sobrenome}
      homePhone: {en: Phone, pt-br: Telefone}
      document: {en: Document, pt-br: Documento}
      corporateName: {en: Company name, pt-br: Razão social}
      priceTables: {en: Price tables, pt-br: Tabelas de preços}

- match:
    - PATCH /api/dataentities/AD/documents/*
    - POST /api/dataentities/AD/documents
  wording:
    one: {en: address, pt-br: endereço}
    many: {en: addresses, pt-br: endereços}
    fields:
      receiverName: {en: Recipient, pt-br: Destinatário}
      postalCode: {en: Postal code, pt-br: CEP}
      street: {en: Street, pt-br: Rua}
      number: {en: Number, pt-br: Número}
      complement: {en: Complement, pt-br: Complemento}
      neighborhood: {en: Neighbourhood, pt-br: Bairro}
      city: {en: City, pt-br: Cidade}
      state: {en: State, pt-br: Estado}

- match: POST /api/vtexid/password/expire
  wording:
    one: {en: password to expire, pt-br: senha a expirar}
    many: {en: passwords to expire, pt-br: senhas a expirar}
    fields:
      email: {en: Email, pt-br: E-mail}

- match: PATCH /api/rns/pub/subscriptions/{id}
  wording:
    one: {en: subscription, pt-br: assinatura}
    many: {en: subscriptions, pt-br: assinaturas}
    fields:
      status: {en: Status, pt-br: Status}
      title: {en: Title, pt-br: Título}
      nextPurchaseDate: {en: Next order, pt-br: Próximo pedido}
      isSkipped: {en: Skip the next order, pt-br: Pular o próximo pedido}

- match: PATCH /api/rns/pub/subscriptions/{id}/items/{itemId}
  wording:
    one: {en: subscription item, pt-br: item de assinatura}
    many: {en: subscription items, pt-br: itens de assinatura}
    fields:
      status: {en: Status, pt-br: Status}
      quantity: {en: Quantity, pt-br: Quantidade}
      manualPrice: {en: Price, pt-br: Preço}
      isSkipped: {en: Skip the next order, pt-br: Pular o próximo pedido}

- match: POST /api/rns/pub/cycles/{cycleId}/retry
  wording:
    one: {en: retry of a subscription order, pt-br: nova tentativa de pedido de assinatura}
    many: {en: retries of subscription orders, pt-br: novas tentativas de pedido de assinatura}
