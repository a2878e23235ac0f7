# Further PUTs whose read, by VTEX's documents, returns every field of the write. They keep their risk.

- merge: {}
  match:
    - PUT /api/catalog/pvt/attachment/{attachmentid}
    - PUT /api/catalog/pvt/collection/{collectionId}
    - PUT /api/catalog/pvt/skuservice/{skuServiceId}
    - PUT /api/catalog/pvt/skuservicetype/{skuServiceTypeId}
    - PUT /api/catalog/pvt/skuservicevalue/{skuServiceValueId}
    - PUT /api/catalog/pvt/specification/{specificationId}
    - PUT /api/catalog/pvt/specificationvalue/{specificationValueId}
    - PUT /api/catalog/pvt/stockkeepingunit/{skuId}/attribute/{skuAttributeId}
    - PUT /api/catalog/pvt/subcollection/{subCollectionId}

- match: PUT /api/catalog-seller-portal/brands/{brandId}
  merge: {omit: [createdAt, updatedAt]}

- match: PUT /api/logistics/pvt/inventory/skus/{skuId}/warehouses/{warehouseId}
  merge:
    read: GET /api/logistics/pvt/inventory/skus/{skuId}
    within: balance
    find: [warehouseId]
    fields: {quantity: totalQuantity, unlimitedQuantity: hasUnlimitedQuantity, leadTime: leadTime}
