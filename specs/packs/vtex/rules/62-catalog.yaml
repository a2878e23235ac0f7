# Starter tools for the catalog and storefront search.

- match: GET /api/catalog_system/pub/products/search
  name: search_products
  risk: read
  description: >-
    Searches the products visible in the storefront, returning their SKUs, prices and availability. Use when
    you have a name or a filter rather than an id. Send text in ft or a filter in fq, such as productId:7,
    skuId:9 or C:/1/2/ for a category. _from and _to are item positions, at most 50 a call and starting no
    later than 2500. Replies are large, and prices are decimals.

- match: GET /top-searches
  name: list_top_searches
  risk: read
  description: >-
    Lists the ten terms that shoppers searched for most in the last 14 days. Use when asked what people are
    looking for. The store must use Intelligent Search.

- match: GET /api/catalog/pvt/product/{productId}
  name: get_product
  risk: read
  description: >-
    Returns a product's own record: name, category, brand, texts and visibility. Use when you have a product
    id, and before updating it. Prices and stock belong to its SKUs and are not included.

- match: GET /api/catalog_system/pvt/products/GetProductAndSkuIds
  name: get_product_and_sku_ids
  risk: read
  description: >-
    Lists the id of every product with the ids of its SKUs, inactive ones included. Use when going through the
    whole catalog or a category, which storefront search cannot do.

- match: GET /api/catalog_system/pvt/products/productgetbyrefid/{refId}
  name: get_product_by_ref_id
  risk: read
  description: >-
    Returns the product that has a given reference code. Use when you have the store's or ERP's code instead
    of the VTEX product id.

- match: POST /api/catalog/pvt/product
  name: create_product
  risk: write
  description: >-
    Creates a product under an existing CategoryId and BrandId, or under a CategoryPath and BrandName that
    are created if missing. Use when adding something new to the catalog. It cannot be sold until it has an
    active SKU with an image, a price and stock.

- match: PUT /api/catalog/pvt/product/{productId}
  name: update_product
  risk: write
  merge: {}
  description: >-
    Updates a product's record. Use when changing its name, texts, category, brand or visibility.

- match: GET /api/catalog_system/pvt/products/{productId}/specification
  name: list_product_specifications
  risk: read
  description: >-
    Lists a product's specifications, such as material, with their values. Use when answering about its
    attributes or before changing one.

- match: PUT /api/catalog/pvt/product/{productId}/specificationvalue
  name: set_product_specification
  risk: destructive
  description: >-
    Sets the values of one product specification, identified by its field and group names. Use when filling
    in or correcting an attribute. Send every value that should stay; a misspelled name creates a new field
    or group.

- match: GET /api/catalog/pvt/product/{productId}/language
  name: get_product_translations
  risk: read
  description: >-
    Returns a product's translated texts, for one locale or all. Use when checking what has been translated,
    and before changing a translation.

- match: PUT /api/catalog/pvt/product/{productId}/language
  name: set_product_translation
  risk: destructive
  description: >-
    Saves a product's name and texts in one locale. Use when adding or correcting a translation. Send all of
    that locale's fields, as omitted ones may be erased.

- match: GET /api/catalog/pvt/product/{productId}/salespolicy
  name: list_product_sales_channels
  risk: read
  description: >-
    Lists the sales channels (trade policies) linked to a product. Use when it shows in one storefront but
    not in another.

- match: POST /api/catalog/pvt/product/{productId}/salespolicy/{tradepolicyId}
  name: add_product_to_sales_channel
  risk: destructive
  description: >-
    Links a product to a sales channel (trade policy). Use when it should be sold there. A product with no
    links is offered in every channel, so its first link can take it out of the others.

- match: GET /api/catalog_system/pvt/products/GetIndexedInfo/{productId}
  name: get_product_index_info
  risk: read
  description: >-
    Returns what the search index holds for a product, as XML. Use when a product is missing or out of date
    in the storefront.

- match: GET /api/catalog_system/pvt/sku/stockkeepingunitbyid/{skuId}
  name: get_sku_details
  risk: read
  description: >-
    Returns a SKU together with its product, brand, categories, images, specifications and sellers. Use when
    you want to know all about a SKU in one call. Price and stock are not included.

- match: GET /api/catalog/pvt/stockkeepingunit/{skuId}
  name: get_sku
  risk: read
  description: >-
    Returns a SKU's own record: name, reference code, dimensions, weight and active flag. Use when preparing
    to update it, as the update takes the same fields.

- match: GET /api/catalog_system/pvt/sku/stockkeepingunitByProductId/{productId}
  name: list_product_skus
  risk: read
  description: >-
    Lists a product's SKUs, the variants that are actually sold. Use when you have a product id and need SKU
    ids for prices or stock.

- match: GET /api/catalog_system/pvt/sku/stockkeepingunitidbyrefid/{refId}
  name: get_sku_id_by_ref_id
  risk: read
  description: >-
    Returns the id of the SKU that has a given reference code. Use when you have the store's or ERP's code
    and another tool needs a SKU id.

- match: GET /api/catalog_system/pvt/sku/stockkeepingunitbyean/{ean}
  name: get_sku_by_ean
  risk: read
  description: >-
    Returns the SKU that has a given barcode, with its product details. Use when all you have is an EAN.

- match: POST /api/catalog/pvt/stockkeepingunit
  name: create_sku
  risk: write
  description: >-
    Creates a SKU under an existing product. Use when adding a variant, such as a size or colour. Leave
    IsActive false and set ActivateIfPossible, since a SKU needs an image before it can be active.

- match: PUT /api/catalog/pvt/stockkeepingunit/{skuId}
  name: update_sku
  risk: write
  # VTEX switches a SKU back on while ActivateIfPossible is true.
  merge: {also: [{when: {IsActive: false}, set: {ActivateIfPossible: false}}]}
  description: >-
    Updates a SKU's record. Use when changing its name, dimensions or reference code, or switching it on or
    off.

- match: GET /api/catalog/pvt/stockkeepingunit/{skuId}/ean
  name: list_sku_eans
  risk: read
  description: >-
    Lists a SKU's barcodes. Use when checking its EANs or before adding one.

- match: POST /api/catalog/pvt/stockkeepingunit/{skuId}/ean/{ean}
  name: add_sku_ean
  risk: write
  description: >-
    Adds a barcode to a SKU. Use when its EAN is missing. Existing barcodes stay, so this does not correct a
    wrong one.

- match: GET /api/catalog/pvt/stockkeepingunit/{skuId}/file
  name: list_sku_images
  risk: read
  description: >-
    Lists a SKU's images with their ids and labels. Use when checking its photos or before reordering them.

- match: POST /api/catalog/pvt/stockkeepingunit/{skuId}/file
  name: add_sku_image
  risk: write
  description: >-
    Adds an image to a SKU from a public URL. Use when it needs a first or a further photo.

- match: PUT /api/catalog/pvt/stockkeepingunit/{skuId}/file/reorder
  name: reorder_sku_images
  risk: write
  description: >-
    Sets the order in which a SKU's images are shown. Use when another photo should come first. Give a
    position for every image, not just those that move.

- match: GET /api/catalog/pvt/stockkeepingunit/{skuId}/specification
  name: list_sku_specifications
  risk: read
  description: >-
    Lists a SKU's specifications, such as size or colour. Use when checking what sets it apart from the
    product's other SKUs.

- match: PUT /api/catalog/pvt/stockkeepingunit/{skuId}/specificationvalue
  name: set_sku_specification
  risk: destructive
  description: >-
    Sets one SKU specification, identified by its field and group names. Use when filling in or correcting a
    size, colour or the like. Send exactly one value; a misspelled name creates a new field, group or value.

- match: GET /api/catalog_system/pub/category/tree/{categoryLevels}
  name: get_category_tree
  risk: read
  description: >-
    Lists all categories, as a tree down to a given depth. Use when you need a category's id or the shape of
    the catalog.

- match: GET /api/catalog/pvt/category/{categoryId}
  name: get_category
  risk: read
  description: >-
    Returns one category with its parent, texts and display settings. Use when you have its id, and before
    updating it.

- match: POST /api/catalog/pvt/category
  name: create_category
  risk: write
  description: >-
    Creates a category under FatherCategoryId, or a department when that is null. Use when no category in
    the tree fits.

- match: PUT /api/catalog/pvt/category/{categoryId}
  name: update_category
  risk: write
  merge: {}
  description: >-
    Updates a category's record. Use when renaming, moving or hiding it.

- match: GET /api/catalog_system/pub/specification/field/listByCategoryId/{categoryId}
  name: list_category_specifications
  risk: read
  description: >-
    Lists the specification fields defined on a category. Use when you need the exact field names before
    filling in a product or SKU.

- match: GET /api/catalog_system/pvt/brand/list
  name: list_brands
  risk: read
  description: >-
    Lists the store's brands with their ids. Use when you have a brand's name and need its id. It is not
    paged and stops at 20,000.

- match: GET /api/catalog/pvt/brand/{brandId}
  name: get_brand
  risk: read
  description: >-
    Returns one brand's record. Use when preparing to update it, as the update takes the same fields.

- match: POST /api/catalog/pvt/brand
  name: create_brand
  risk: write
  description: >-
    Creates a brand. Use when a product's brand is not yet in the brand list.

- match: PUT /api/catalog/pvt/brand/{brandId}
  name: update_brand
  risk: write
  merge: {}
  description: >-
    Updates a brand's record. Use when changing its name, texts or active flag.

- match: POST /api/catalog/pvt/collection
  name: create_collection
  risk: write
  description: >-
    Creates an empty product collection with start and end dates. Use when setting up a grouping for a
    campaign or shelf. Products are added separately.

- match: GET /api/catalog/pvt/collection/{collectionId}
  name: get_collection
  risk: read
  description: >-
    Returns a collection's name, dates and settings. Use when you have its id and need to know what it is or
    when it runs.

- match: GET /api/catalog/pvt/collection/{collectionId}/products
  name: list_collection_products
  risk: read
  description: >-
    Lists the products in a collection, a page at a time. Use when checking what a shelf or a promotion's
    collection contains.

- match: GET /api/catalog_system/pvt/saleschannel/list
  name: list_sales_channels
  risk: read
  description: >-
    Lists the store's sales channels (trade policies) with their currency, country and time zone. Use when
    another tool needs a channel id, or to learn the store's currency or time zone.
