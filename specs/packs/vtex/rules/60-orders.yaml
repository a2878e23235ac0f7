# Starter tools for orders, carts and the notes kept on them.

- match: GET /api/oms/pvt/orders/{orderId}
  name: get_order
  risk: read
  description: >-
    Returns one order with its status, items, totals, payments, shipping and invoices. Use when you have an
    order id or sequence number. Amounts are in cents (12990 is 129.90), and only the last two years are
    available.

- match: GET /api/oms/pvt/orders
  name: list_orders
  risk: read
  description: >-
    Lists order summaries, without items, filtered by date, status, channel or free text. Use when looking
    for orders; for a period's totals, prefer the sales report if it is offered. For a day, send
    f_creationDate=creationDate:[FROM TO UNTIL] with the store's local day converted to UTC (in Brasília, 03:00Z to
    02:59:59.999Z the next day). With _stats=1, stats.stats.totalValue has the Sum and Count of all pages, cancelled
    and unpaid orders included unless f_status leaves them out. Amounts are in cents (12990 is 129.90). Paging stops
    at 30 pages of 100, which _all with a date filter gets past, and new orders take a few minutes to appear.

- match: GET /api/oms/pvt/orders/order-group/{orderGroup}
  name: get_order_group
  risk: read
  description: >-
    Returns every order that came from one purchase. Use when a purchase was split between sellers; the
    group is the order id without its -01 style suffix. Amounts are in cents.

- match: GET /api/oms/user/orders
  name: list_customer_orders
  risk: read
  description: >-
    Lists one customer's orders from the last two years. Use when a shopper gives an email (clientEmail) but
    no order id. Amounts are in cents.

- match: GET /api/oms/pvt/orders/{orderId}/conversation-message
  name: list_order_messages
  risk: read
  description: >-
    Lists the emails exchanged about an order. Use when checking whether and when the shopper was told
    something. Their text is masked unless personal data is shown.

- match: GET /api/oms/pvt/orders/{orderId}/payment-transaction
  name: get_order_payment
  risk: read
  description: >-
    Returns an order's payment transaction and the payments in it. Use when checking how an order was paid,
    or to get its transaction and payment ids. Amounts are in cents, and it fails for orders paid on another
    marketplace.

- match: POST /api/oms/pvt/orders/{orderId}/start-handling
  name: start_handling_order
  risk: write
  description: >-
    Moves an order from ready-for-handling to handling. Use when the warehouse starts picking it. The status
    cannot be moved back.

- match: POST /api/oms/pvt/orders/{orderId}/cancel
  name: cancel_order
  risk: destructive
  description: >-
    Cancels a whole order, which cannot be undone. Use when the shopper or the store has decided not to go
    ahead. Invoiced, partly invoiced and incomplete orders are refused; an invoiced one needs a return
    invoice instead.

- match: POST /api/oms/pvt/orders/{orderId}/invoice
  name: invoice_order
  risk: destructive
  description: >-
    Records an invoice on an order: type Output for a sale, which can capture the payment, or Input for a
    return, which can refund it. Use when the fiscal invoice has been issued. invoiceValue and item prices
    are in cents (12990 is 129.90), and even a partial invoice means the order can no longer be cancelled.

- match: PATCH /api/oms/pvt/orders/{orderId}/invoice/{invoiceNumber}
  name: set_order_tracking_number
  risk: write
  description: >-
    Sets the carrier, tracking number and tracking link on one of an order's invoices. Use when an invoiced
    package has been dispatched.

- match: PUT /api/oms/pvt/orders/{orderId}/invoice/{invoiceNumber}/tracking
  name: add_order_tracking_events
  risk: write
  idempotent: false
  description: >-
    Adds delivery events to an invoiced package and can mark it delivered. Use when the carrier reports
    progress. The invoice must already have a tracking number.

- match: POST /api/oms/pvt/orders/{orderId}/payments/{paymentId}/payment-notification
  name: mark_order_payment_paid
  risk: destructive
  description: >-
    Reports one of an order's payments as received, which releases the order for fulfilment. Use when money
    paid outside the gateway, such as a promissory note, has been confirmed. It does not check that any
    money arrived.

- match: GET /api/order-system/orders/{changeOrderId}/changes
  name: list_order_changes
  risk: read
  description: >-
    Lists the changes made to an order after it was placed. Use when its items or total differ from what the
    shopper bought. changeOrderId is the order id, and amounts are in cents.

- match: POST /api/order-system/orders/{changeOrderId}/changes/preview
  name: preview_order_change
  risk: read
  description: >-
    Works out what adding, removing or replacing items would do to an order, without changing it. Use when
    you need the new total before a change is agreed. changeOrderId is the order id, and amounts are in
    cents.

- match: POST /api/checkout/pub/orderForms/simulation
  document: VTEX - Checkout API.json
  name: simulate_cart
  risk: read
  description: >-
    Prices a list of SKUs as checkout would, with promotions, availability, delivery options and
    instalments, without creating a cart. Use when asked what a shopper would pay or when it would arrive.
    Send country and postalCode for delivery; seller 1 is the store itself, and amounts are in cents.

- match: GET /api/checkout/pub/orderForm/{orderFormId}
  name: get_cart
  risk: read
  description: >-
    Returns a shopping cart with its items, totals, delivery choices and messages. Use when a shopper is
    stuck at checkout and you have the cart's orderFormId. Amounts are in cents.

- match: GET /api/checkout/pub/postal-code/{countryCode}/{postalCode}
  name: look_up_postal_code
  risk: read
  description: >-
    Returns the street, district, city and state of a postal code. Use when checking or completing an
    address. The country is a three-letter code, such as BRA.

- match: GET /notes
  name: list_order_notes
  risk: read
  description: >-
    Lists the staff notes on an order. Use when you need to know what colleagues have already done about it.
    target.id is the order id.

- match: POST /notes
  name: create_order_note
  risk: write
  description: >-
    Adds a staff note to an order. Use when recording a contact or a decision for colleagues. An order holds
    up to 30 notes of 2,000 characters.

- match: POST /tasks
  name: create_task
  risk: write
  description: >-
    Creates a VTEX DO task with an assignee and a deadline. Use when a person has to follow something up.
