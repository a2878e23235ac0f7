# Starter tools for sellers and their offers.

- match: GET /seller-register/pvt/sellers
  name: list_sellers
  risk: read
  description: >-
    Lists the marketplace's sellers, filtered by keyword, status or sales channel. Use when you need a
    seller's id or want to see who is active. Page with from and to.

- match: GET /seller-register/pvt/sellers/{sellerId}
  name: get_seller
  risk: read
  description: >-
    Returns one seller's status, sales channels and integration settings. Use when looking into a seller,
    and before changing it.

- match: PATCH /seller-register/pvt/sellers/{sellerId}
  name: update_seller
  risk: destructive
  description: >-
    Changes single fields of a seller, each given as operation replace, a path such as /isActive, and a
    value. Use when pausing, resuming or reconfiguring a seller. Pausing takes all of its offers off sale.

- match: GET /seller-register/pvt/sellers/{sellerId}/commissions
  name: list_seller_commissions
  risk: read
  description: >-
    Lists the product and freight commission percentages that a seller pays, by category. Use when checking
    its terms, and before changing them.

- match: PUT /seller-register/pvt/sellers/{sellerId}/commissions
  name: set_seller_commissions
  risk: destructive
  description: >-
    Sets a seller's product and freight commissions for the given categories. Use when new terms have been
    agreed. Values are percentages, and they change what the seller is paid.

- match: GET /seller-register/pvt/seller-leads
  name: list_seller_leads
  risk: read
  description: >-
    Lists the sellers that were invited to the marketplace and how far each has got. Use when following up
    invitations. Page with offset and limit.

- match: POST /seller-register/pvt/seller-leads
  name: invite_seller
  risk: destructive
  description: >-
    Emails a prospective seller a link to join the marketplace, valid for seven days. Use when the operator
    has decided to take them on. The email cannot be recalled.

- match: GET /suggestions
  name: list_sku_suggestions
  risk: read
  description: >-
    Lists the SKUs that sellers have submitted for the marketplace's catalog. Use when reviewing what awaits
    approval, with status pending. _from and _to give at most 50 a call.

- match: GET /suggestions/{sellerId}/{sellerSkuId}
  name: get_sku_suggestion
  risk: read
  description: >-
    Returns one SKU that a seller submitted, with its candidate matches and their scores. Use when deciding
    on it, or to get the version and match ids that a decision needs.

- match: PUT /suggestions/{sellerId}/{sellerskuid}/versions/{version}/matches/{matchid}
  name: decide_sku_suggestion
  risk: destructive
  description: >-
    Accepts a seller's SKU as a new product, links it to an existing product or SKU, or denies it. Use when
    one suggestion has been reviewed. Accepting can put the seller's offer on sale.

- match: PUT /suggestions/matches/action/{actionName}
  name: decide_sku_suggestions_in_bulk
  risk: destructive
  description: >-
    Applies one decision to as many as 25 submitted SKUs: newproduct, productassociation, skuassociation or
    deny. Use when a reviewed batch shares the same outcome. Accepting can put the sellers' offers on sale.

- match: GET /offer-manager/pvt/offers
  name: list_seller_offers
  risk: read
  description: >-
    Lists the sellers' offers that are already in the catalog, with price and stock. Use when surveying what
    sellers have on sale. Set rows, up to 50, since only one comes back otherwise.

- match: GET /offer-manager/pvt/product/{productId}/sku/{skuId}
  name: list_sku_offers
  risk: read
  description: >-
    Lists every seller's offer for one SKU, with price, stock and sales channel. Use when comparing the
    sellers of the same item.

- match: GET /sku-binding/pvt/skusellers/{skuId}
  name: list_sku_bindings
  risk: read
  description: >-
    Lists the seller SKUs that are bound to one of the marketplace's SKUs. Use when you need to know who
    supplies it and under which ids.

- match: GET /sku-binding/pvt/skuseller/list/bysellerId/{sellerId}
  name: list_seller_sku_bindings
  risk: read
  description: >-
    Lists the bindings between one seller's SKUs and the marketplace's. Use when translating that seller's
    SKU ids or checking which are active.

- match: POST /sku-binding/pvt/skuseller/activate/{sellerId}/{skuSellerId}
  name: activate_sku_binding
  risk: destructive
  description: >-
    Turns on a seller's binding to a SKU, putting its offer on sale at the seller's price. Use when a paused
    offer should return. skuSellerId is the seller's own SKU id.

- match: POST /sku-binding/pvt/skuseller/inactivate/{sellerId}/{skuSellerId}
  name: deactivate_sku_binding
  risk: destructive
  description: >-
    Turns off a seller's binding to a SKU, taking its offer off sale until it is activated again. Use when
    one offer must be paused without pausing the seller. skuSellerId is the seller's own SKU id.
