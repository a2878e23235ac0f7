openapi: 3.0.3
info: {title: Sample shop, version: "1"}
security: [{apiKey: []}]
paths:
  /products:
    get:
      operationId: listProducts
      summary: List products
      tags: [Products]
      parameters:
        - {name: q, in: query, description: Text that the name holds., schema: {type: string}}
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/offset"
      responses:
        "200":
          description: A page of products. X-Total-Count has the number of matches.
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Product"}}}}
    post:
      operationId: createProduct
      summary: Create product
      tags: [Products]
      requestBody: {$ref: "#/components/requestBodies/Product"}
      responses: {"201": {$ref: "#/components/responses/Product"}}
  /products/{productId}:
    parameters: [{$ref: "#/components/parameters/productId"}]
    get:
      operationId: getProduct
      summary: Get product
      tags: [Products]
      responses: {"200": {$ref: "#/components/responses/Product"}}
    put:
      operationId: updateProduct
      summary: Update product
      tags: [Products]
      requestBody: {$ref: "#/components/requestBodies/Product"}
      responses: {"200": {$ref: "#/components/responses/Product"}}
  /prices/{productId}:
    parameters: [{$ref: "#/components/parameters/productId"}]
    get:
      operationId: getPrice
      summary: Get price
      tags: [Prices]
      responses: {"200": {$ref: "#/components/responses/Price"}}
    put:
      operationId: setPrice
      summary: Set price
      tags: [Prices]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Price"}}}
      responses: {"200": {$ref: "#/components/responses/Price"}}
  /stock/{productId}:
    parameters: [{$ref: "#/components/parameters/productId"}]
    get:
      operationId: getStock
      summary: Get stock
      tags: [Stock]
      responses: {"200": {$ref: "#/components/responses/Stock"}}
    put:
      operationId: setStock
      summary: Set stock
      tags: [Stock]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Stock"}}}
      responses: {"200": {$ref: "#/components/responses/Stock"}}
  /stock/{productId}/adjustments:
    parameters: [{$ref: "#/components/parameters/productId"}]
    post:
      operationId: adjustStock
      summary: Adjust stock
      tags: [Stock]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Adjustment"}}}
      responses: {"200": {$ref: "#/components/responses/Stock"}}
  /orders:
    get:
      operationId: listOrders
      summary: List orders
      tags: [Orders]
      parameters:
        - {name: status, in: query, schema: {$ref: "#/components/schemas/Status"}}
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/offset"
      responses:
        "200":
          description: A page of orders, newest first. X-Total-Count has the number of matches.
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Order"}}}}
  /orders/{orderId}:
    parameters: [{$ref: "#/components/parameters/orderId"}]
    get:
      operationId: getOrder
      summary: Get order
      tags: [Orders]
      responses: {"200": {$ref: "#/components/responses/Order"}}
  /orders/{orderId}/notes:
    parameters: [{$ref: "#/components/parameters/orderId"}]
    post:
      operationId: addOrderNote
      summary: Add order note
      tags: [Orders]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Note"}}}
      responses: {"200": {$ref: "#/components/responses/Order"}}
  /orders/{orderId}/cancel:
    parameters: [{$ref: "#/components/parameters/orderId"}]
    post:
      operationId: cancelOrder
      summary: Cancel order
      tags: [Orders]
      responses: {"200": {$ref: "#/components/responses/Order"}}
components:
  securitySchemes:
    apiKey: {type: apiKey, in: header, name: X-Shop-Key}
  parameters:
    productId: {name: productId, in: path, required: true, schema: {type: integer}}
    orderId: {name: orderId, in: path, required: true, schema: {type: integer}}
    limit: {name: limit, in: query, description: Page size., schema: {type: integer, minimum: 0, default: 20}}
    offset: {name: offset, in: query, description: How many to skip., schema: {type: integer, minimum: 0, default: 0}}
  requestBodies:
    Product:
      required: true
      content: {application/json: {schema: {$ref: "#/components/schemas/Product"}}}
  responses:
    Product:
      description: The product.
      content: {application/json: {schema: {$ref: "#/components/schemas/Product"}}}
    Price:
      description: The price.
      content: {application/json: {schema: {$ref: "#/components/schemas/Price"}}}
    Stock:
      description: The stock.
      content: {application/json: {schema: {$ref: "#/components/schemas/Stock"}}}
    Order:
      description: The order.
      content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}
  schemas:
    Product:
      type: object
      required: [name]
      properties:
        id: {type: integer, readOnly: true}
        name: {type: string, minLength: 1}
        description: {type: string, default: ""}
        category: {type: string, nullable: true}
        tags: {type: array, items: {type: string}, default: []}
        active: {type: boolean, default: false, description: Whether shoppers can see it.}
    Price:
      type: object
      required: [amount]
      properties:
        productId: {type: integer, readOnly: true}
        amount: {type: integer, minimum: 0, description: "What the shopper pays, in cents."}
        listAmount: {type: integer, minimum: 0, nullable: true, description: "The price before discount, in cents."}
        costAmount: {type: integer, minimum: 0, nullable: true, description: "What the store pays, in cents."}
    Stock:
      type: object
      required: [quantity]
      properties:
        productId: {type: integer, readOnly: true}
        quantity: {type: integer, minimum: 0}
    Adjustment:
      type: object
      required: [change]
      properties:
        change: {type: integer, description: "Units to add; negative to remove."}
    Note:
      type: object
      required: [text]
      properties:
        text: {type: string, minLength: 1}
    Status: {type: string, enum: [paid, shipped, cancelled]}
    Order:
      type: object
      properties:
        id: {type: integer}
        status: {$ref: "#/components/schemas/Status"}
        placedAt: {type: string, format: date-time}
        total: {type: integer, description: In cents.}
        items:
          type: array
          items:
            type: object
            properties:
              productId: {type: integer}
              name: {type: string}
              quantity: {type: integer}
              amount: {type: integer, description: "For one unit, in cents."}
        shopper:
          type: object
          properties:
            name: {type: string}
            email: {type: string}
            phone: {type: string}
            street: {type: string}
            city: {type: string}
        notes: {type: array, items: {type: string}}
