# Writes that answer 200 when they fail. An expression that gives a list names the failed entries of a batch whose
# other entries may have been applied; any other true value means that nothing was.

- match:
    - PUT /suggestions/{sellerId}/{sellerskuid}/versions/{version}/matches/{matchid}
    - PUT /suggestions/matches/action/{actionName}
  fails_when: >-
    isSuccess == `false` || ([?isSuccess] && [?isSuccess == `false`]) || contains([*].isSuccess, `false`)
- match: POST /api/vtexid/organization-units/{organizationUnitId}/users
  fails_when: failedUserIds && (!addedUserIds || failedUserIds)

# The whole reply is `true` or `false`.
- match:
    - POST /api/logistics/pvt/*
    - PUT /api/logistics/pvt/*
    - PATCH /api/logistics/pvt/*
    - DELETE /api/logistics/pvt/*
    - DELETE /reviews-and-ratings/api/review*
    - POST /api/license-manager/storefront/roles/assign
    - DELETE /api/license-manager/storefront/remove/users/{userId}
  fails_when: "@ == `false`"

# The misspelling is VTEX's.
- match: POST /api/logistics/pvt/inventory/reservations
  fails_when: IsSucess == `false`
- match:
    - POST /api/order-integration/orders
    - PUT /api/order-integration/orders/status
    - PUT /orders/{orderId}/deadline
    - POST /api/vtexid/organization-units/{unitId}/settings
  fails_when: success == `false`

# Sign-ins.
- match:
    - POST /api/vtexid/apptoken/login
    - POST /api/vtexid/pub/authentication/classic/validate
    - POST /api/vtexid/pub/authentication/accesskey/validate
  fails_when: authStatus && authStatus != 'Success'
- match: POST /api/vtexid/refreshtoken/webstore
  fails_when: status && status != 'Success'
- match: POST /auth
  document: VTEX - Tracking.json
  fails_when: authenticated == `false`

# A payment provider reports a failure by a null id.
- match: POST /payments/{paymentId}/cancellations
  fails_when: contains(keys(@), 'cancellationId') && !cancellationId
- match: POST /payments/{paymentId}/settlements
  fails_when: contains(keys(@), 'settleId') && !settleId
- match: POST /payments/{paymentId}/refunds
  fails_when: contains(keys(@), 'refundId') && !refundId
