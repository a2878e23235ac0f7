# What makes an ordinary write destructive: fields that move money, cannot be taken back, publish something,
# take something off sale or change a URL. All of these labels are model-labelled.
#
# Left ordinary on purpose: texts, images, codes, package sizes, lead times, tracking numbers, and switching a
# record back on. A new product or SKU cannot be sold until it has a price, and setting one is destructive.

# Promotions and taxes are aimed at categories and brands, and an inactive one takes its products off sale.
- match: PUT /api/catalog/pvt/product/{productId}
  destructive_fields:
    - LinkId
    - TaxCode
    - CategoryId
    - DepartmentId
    - BrandId
    - {field: IsActive, harmless: [true]}
    - {field: IsVisible, harmless: [true]}
    - {field: ShowWithoutStock, harmless: [true]}

- match: PUT /api/catalog/pvt/stockkeepingunit/{skuId}
  destructive_fields:
    - RewardValue  # store credit for each purchase
    - UnitMultiplier  # multiplies the price
    - MeasurementUnit  # what the price buys
    - CommercialConditionId  # promotions and instalments
    - IsKit  # cannot be reverted
    - KitItensSellApart
    - ProductId  # moves it to another product's page
    - ModalType  # only carriers of that type deliver it
    - EstimatedDateArrival  # sells it ahead of its arrival
    - {field: IsActive, harmless: [true]}
    - {field: ActivateIfPossible, harmless: [true]}

- match: POST /api/catalog/pvt/stockkeepingunit
  destructive_fields:
    - {field: RewardValue, harmless: [0]}
    - {field: UnitMultiplier, harmless: [1]}
    - {field: MeasurementUnit, harmless: [un]}
    - {field: CommercialConditionId, harmless: [1]}
    - {field: IsKit, harmless: [false]}

# Unlike the catalog's own, this product comes with its SKUs and images, so an active one has a page at once.
- match: POST /api/catalog-seller-portal/products
  destructive_fields: [{field: status, harmless: [inactive]}]

# A category's URL is made of its name and its parents' names.
- match: PUT /api/catalog/pvt/category/{categoryId}
  destructive_fields:
    - Name
    - FatherCategoryId
    - {field: IsActive, harmless: [true]}
    - {field: ShowInStoreFront, harmless: [true]}
    - {field: ActiveStoreFrontLink, harmless: [true]}

# It would put an empty category in the store's menus.
- match: POST /api/catalog/pvt/category
  destructive_fields: [{field: ShowInStoreFront, harmless: [false]}]

- match: PUT /api/catalog/pvt/brand/{brandId}
  destructive_fields: [LinkId, {field: Active, harmless: [true]}]

# A SKU's specification, or a required one, is owed by everything already in the category, which may be switched
# off until it has a value.
- match: [POST /api/catalog/pvt/specification, POST /api/catalog_system/pvt/specification/field]
  destructive_fields:
    - {field: IsStockKeepingUnit, harmless: [false]}
    - {field: IsRequired, harmless: [false]}

- match: [POST /reviews-and-ratings/api/review, POST /reviews-and-ratings/api/reviews]
  destructive_fields: [{field: approved, harmless: [false]}]

# It may name a review that exists.
- match: POST /reviews-and-ratings/api/reviews
  destructive_fields: [id]

# The shopper is told that the order has arrived.
- match: PUT /api/oms/pvt/orders/{orderId}/invoice/{invoiceNumber}/tracking
  destructive_fields: [{field: isDelivered, harmless: [false]}]

# Links whose effect no field shows. A product's first sales channel takes it out of all the others, and an
# attachment can add priced options to a SKU or be required to buy it.
- match:
    - POST /api/catalog/pvt/product/{productId}/salespolicy/{tradepolicyId}
    - POST /api/catalog/pvt/skuattachment
  risk: destructive
