# As 80-wording.yaml, for products, SKUs, categories, brands and collections. Model-labelled.

- match:
    - PUT /api/catalog/pvt/product/{productId}
    - POST /api/catalog/pvt/product
    - POST /api/catalog/pvt/stockkeepingunit
    - PUT /api/catalog/pvt/category/{categoryId}
    - POST /api/catalog/pvt/category
    - PUT /api/catalog/pvt/brand/{brandId}
    - POST /api/catalog/pvt/brand
    - POST /api/catalog/pvt/collection
    - PUT /api/catalog/pvt/collection/{collectionId}
  wording:
    name: {value: Name || name}

- match:
    - PUT /api/catalog/pvt/product/{productId}
    - POST /api/catalog/pvt/product
    - PUT /api/catalog/pvt/product/{productId}/language
    - POST /api/catalog/pvt/stockkeepingunit
    - PUT /api/catalog/pvt/stockkeepingunit/{skuId}
    - PUT /api/catalog/pvt/category/{categoryId}
    - POST /api/catalog/pvt/category
    - PUT /api/catalog/pvt/brand/{brandId}
    - POST /api/catalog/pvt/brand
    - POST /api/catalog/pvt/collection
    - PUT /api/catalog/pvt/collection/{collectionId}
  wording:
    fields:
      Name: {en: Name, pt-br: Nome}
      Description: {en: Description, pt-br: Descrição}
      Title: {en: Page title, pt-br: Título da página}
      Keywords: {en: Search words, pt-br: Palavras-chave}
      LinkId: {en: Page address, pt-br: Endereço da página}
      RefId: {en: Reference code, pt-br: Código de referência}
      IsActive: {en: Active, pt-br: Ativo}
      Score: {en: Ranking score, pt-br: Pontuação}

- match:
    - PUT /api/catalog/pvt/product/{productId}
    - POST /api/catalog/pvt/product
    - PUT /api/catalog/pvt/product/{productId}/language
  wording:
    fields:
      DescriptionShort: {en: Short description, pt-br: Descrição curta}
      MetaTagDescription: {en: Description for search engines, pt-br: Descrição para buscadores}
      DepartmentId: {en: Department, pt-br: Departamento}
      CategoryId: {en: Category, pt-br: Categoria}
      CategoryPath: {en: Category, pt-br: Categoria}
      BrandId: {en: Brand, pt-br: Marca}
      BrandName: {en: Brand, pt-br: Marca}
      IsVisible: {en: Shown in the store, pt-br: Exibido na loja}
      ShowWithoutStock: {en: Shown when out of stock, pt-br: Exibido quando esgotado}
      ReleaseDate: {en: Release date, pt-br: Data de lançamento}
      TaxCode: {en: Tax code, pt-br: Código fiscal}
      Locale: {en: Language, pt-br: Idioma}

- match: PUT /api/catalog/pvt/product/{productId}
  wording:
    one: {en: product, pt-br: produto}
    many: {en: products, pt-br: produtos}
    warnings:
      hidden:
        when: >-
          (before.IsActive && !(after.IsActive)) || (before.IsVisible && !(after.IsVisible))
        text:
          en: Shoppers will no longer find this product.
          pt-br: Os clientes deixarão de encontrar este produto.
      new_address:
        when: >-
          before.LinkId && after.LinkId != before.LinkId
        text:
          en: Links to the product's old page will break.
          pt-br: Os links para a página antiga do produto deixarão de funcionar.

- match: POST /api/catalog/pvt/product
  wording:
    one: {en: new product, pt-br: novo produto}
    many: {en: new products, pt-br: novos produtos}

- match: PUT /api/catalog/pvt/product/{productId}/language
  wording:
    one: {en: product translation, pt-br: tradução de produto}
    many: {en: product translations, pt-br: traduções de produto}

- match: POST /api/catalog/pvt/product/{productId}/salespolicy/{tradepolicyId}
  wording:
    one: {en: product added to a trade policy, pt-br: produto incluído em política comercial}
    many: {en: products added to a trade policy, pt-br: produtos incluídos em política comercial}

- match:
    - PUT /api/catalog/pvt/product/{productId}/specificationvalue
    - PUT /api/catalog/pvt/stockkeepingunit/{skuId}/specificationvalue
  wording:
    one: {en: specification, pt-br: especificação}
    many: {en: specifications, pt-br: especificações}
    fields:
      FieldName: {en: Specification, pt-br: Especificação}
      GroupName: {en: Group, pt-br: Grupo}
      FieldValues: {en: Values, pt-br: Valores}
      RootLevelSpecification: {en: For every category, pt-br: Para todas as categorias}

- match:
    - PUT /api/catalog/pvt/stockkeepingunit/{skuId}
    - POST /api/catalog/pvt/stockkeepingunit
  wording:
    fields:
      ProductId: {en: Product, pt-br: Produto}
      ActivateIfPossible: {en: Activate when possible, pt-br: Ativar quando possível}
      PackagedHeight: {en: Package height, pt-br: Altura da embalagem}
      PackagedLength: {en: Package length, pt-br: Comprimento da embalagem}
      PackagedWidth: {en: Package width, pt-br: Largura da embalagem}
      PackagedWeightKg: {en: Package weight, pt-br: Peso da embalagem}
      Height: {en: Height, pt-br: Altura}
      Length: {en: Length, pt-br: Comprimento}
      Width: {en: Width, pt-br: Largura}
      WeightKg: {en: Weight, pt-br: Peso}
      IsKit: {en: Kit, pt-br: Kit}
      RewardValue: {en: Loyalty credit, pt-br: Crédito de fidelidade}
      EstimatedDateArrival: {en: Pre-sale date, pt-br: Data de pré-venda}
      ManufacturerCode: {en: Manufacturer's code, pt-br: Código do fabricante}
      MeasurementUnit: {en: Unit of measure, pt-br: Unidade de medida}
      UnitMultiplier: {en: Unit multiplier, pt-br: Multiplicador de unidade}

- match: PUT /api/catalog/pvt/stockkeepingunit/{skuId}
  wording:
    one: {en: SKU, pt-br: SKU}
    many: {en: SKUs, pt-br: SKUs}
    warnings:
      inactive:
        when: >-
          before.IsActive && !(after.IsActive)
        text:
          en: This SKU will no longer be sold.
          pt-br: Este SKU deixará de ser vendido.

- match: POST /api/catalog/pvt/stockkeepingunit
  wording:
    one: {en: new SKU, pt-br: novo SKU}
    many: {en: new SKUs, pt-br: novos SKUs}

- match: POST /api/catalog/pvt/stockkeepingunit/{skuId}/ean/{ean}
  wording:
    one: {en: barcode, pt-br: código de barras}
    many: {en: barcodes, pt-br: códigos de barras}

- match: POST /api/catalog/pvt/stockkeepingunit/{skuId}/file
  wording:
    one: {en: new image, pt-br: nova imagem}
    many: {en: new images, pt-br: novas imagens}
    fields:
      Url: {en: Link, pt-br: Link}
      Name: {en: Name, pt-br: Nome}
      Label: {en: Label, pt-br: Rótulo}
      Text: {en: Text, pt-br: Texto}
      IsMain: {en: Main image, pt-br: Imagem principal}
      Position: {en: Position, pt-br: Posição}

- match: PUT /api/catalog/pvt/stockkeepingunit/{skuId}/file/reorder
  wording:
    one: {en: reordering of images, pt-br: reordenação de imagens}
    many: {en: reorderings of images, pt-br: reordenações de imagens}
    fields:
      Id: {en: Image, pt-br: Imagem}
      Position: {en: Position, pt-br: Posição}

- match:
    - PUT /api/catalog/pvt/category/{categoryId}
    - POST /api/catalog/pvt/category
  wording:
    one: {en: category, pt-br: categoria}
    many: {en: categories, pt-br: categorias}
    fields:
      FatherCategoryId: {en: Parent category, pt-br: Categoria superior}
      ShowInStoreFront: {en: Shown in the menu, pt-br: Exibida no menu}

- match: POST /api/catalog/pvt/category
  wording:
    one: {en: new category, pt-br: nova categoria}
    many: {en: new categories, pt-br: novas categorias}

- match:
    - PUT /api/catalog/pvt/brand/{brandId}
    - POST /api/catalog/pvt/brand
  wording:
    one: {en: brand, pt-br: marca}
    many: {en: brands, pt-br: marcas}
    fields:
      Text: {en: Description, pt-br: Descrição}
      SiteTitle: {en: Page title, pt-br: Título da página}
      Active: {en: Active, pt-br: Ativa}
      MenuHome: {en: Shown in the menu, pt-br: Exibida no menu}

- match: POST /api/catalog/pvt/brand
  wording:
    one: {en: new brand, pt-br: nova marca}
    many: {en: new brands, pt-br: novas marcas}

- match:
    - PUT /api/catalog/pvt/collection/{collectionId}
    - POST /api/catalog/pvt/collection
  wording:
    one: {en: collection, pt-br: coleção}
    many: {en: collections, pt-br: coleções}
    fields:
      DateFrom: {en: Start, pt-br: Início}
      DateTo: {en: End, pt-br: Fim}
      Searchable: {en: Searchable, pt-br: Pesquisável}
      Highlight: {en: Highlighted, pt-br: Em destaque}

- match: POST /api/catalog/pvt/collection
  wording:
    one: {en: new collection, pt-br: nova coleção}
    many: {en: new collections, pt-br: novas coleções}
