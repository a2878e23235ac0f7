title: VTEX
source: https://github.com/vtex/openapi-schemas/archive/refs/heads/master.zip
documents: ["VTEX*.json"]
# The Postman collections have the same base names as the documents they were made from.
ignore: ["*PostmanCollections/*", "*templates/*", "*VTEX_TEMPLATE.json"]

# Ads, Pick and Pack and Tracking are left out: they have their own hosts and credentials.
hosts:
  - "{accountName}.vtexcommercestable.com.br"
  - "{accountName}.myvtex.com"
  - "{accountName}.vtexpayments.com.br"
  - api.vtexcommercestable.com.br
  - logistics.vtexcommercestable.com.br
  - pcs.vtexcommercestable.com.br
  - portal.vtexcommercestable.com.br
  - prchub.vtexcommercestable.com.br
  - rnb.vtexcommercestable.com.br
  - api.vtex.com
  - app.io.vtex.com
  - sp.vtex.com
  - vtexpayments.com.br
  - api.vtexvault.com

variables:
  accountName:
    label: {en: Account name, pt-br: Nome da conta}
    help:
      en: The first part of your VTEX Admin address, such as acme in acme.myvtex.com.
      pt-br: A primeira parte do endereço do seu Admin VTEX, como acme em acme.myvtex.com.
    # No double hyphen: in a host name it separates a workspace from another account.
    pattern: '^[a-z0-9](?:-?[a-z0-9]){0,62}$'
    from_url:
      - '^(?:https?://)?(?:[a-z0-9]+--)?([a-z0-9]+(?:-[a-z0-9]+)*)\.myvtex\.com(?:[/?#]|$)'
      - '^(?:https?://)?([a-z0-9]+(?:-[a-z0-9]+)*)\.(?:vtexcommercestable|vtexpayments)\.com\.br(?:[/?#]|$)'
  workspace:
    label: {en: Workspace, pt-br: Workspace}
    help:
      en: Leave it as master. A workspace is not a sandbox, and calls change the live store whichever you name.
      pt-br: Deixe como master. Um workspace não é um ambiente de testes, e as chamadas alteram a loja real seja qual for o escolhido.
    pattern: '^[a-z0-9]{1,63}$'
    default: master

bind:
  - {name: an, variable: accountName}
  - {name: accountName, variable: accountName}
  # As a query parameter, `account` is an ordinary filter.
  - {name: account, in: path, variable: accountName}
  - {name: workspace, in: path, variable: workspace}

credentials:
  appKey:
    label: {en: API key, pt-br: Chave de API}
    help:
      en: Generate one under API keys in the VTEX Admin's account settings, with only the roles your tools need. It starts with vtexappkey-.
      pt-br: Gere uma em Chaves de API, nas configurações da conta do Admin VTEX, só com os perfis de acesso de que suas ferramentas precisam. Ela começa com vtexappkey-.
  appToken:
    label: {en: API token, pt-br: Token de API}
    help:
      en: The secret that goes with the key. VTEX shows it only once.
      pt-br: O segredo que acompanha a chave. A VTEX o mostra uma única vez.

schemes:
  appKey: {type: apiKey, in: header, name: X-VTEX-API-AppKey}
  appToken: {type: apiKey, in: header, name: X-VTEX-API-AppToken}
  VtexIdclientAutCookie: {type: apiKey, in: header, name: VtexIdclientAutCookie}

# Some operations refuse the key pair and take only the token it can be traded for.
sign_in:
  scheme: VtexIdclientAutCookie
  url: "https://{accountName}.vtexcommercestable.com.br/api/vtexid/apptoken/login?an={accountName}"
  body: {appkey: "{appKey}", apptoken: "{appToken}"}
  expect: {authStatus: Success}
  token: token
  expires_at: expires

# Operation ids are often missing or repeated; every operation has a summary.
name_by_summary: true
accept_from_parameter: true
# `resources` carries the range and total of a catalog search.
paging_headers: [REST-Content-Range, REST-Content-Total, X-VTEX-MD-TOKEN, resources]

permissions:
  heading: Permissions
  columns: [Product, Category, Resource]

boilerplate:
  # Onboarding banners: the heading, then the paragraph.
  - '> ?(?:📘 |\*\*)Onboarding guide(?:\*\*)?'
  - '>? ?Check the (?:new )?\[\w{1,20} onboarding guide\][^\r\n]{0,500}?journey\.'
  # Pointers to pages that an agent cannot open.
  - '(?:> ?ℹ️? ?)?Learn more (?:in|about|at) (?:the )?\[[^\]\r\n]{1,100}\]\([^)\s]{1,300}\)(?: and its other API endpoints)?\.'
  - 'To learn more, visit the \[announcement\]\([^)\s]{1,300}\)\.'
  - 'For a detailed explanation of the steps[^\r\n\[]{0,200}\[[^\]\r\n]{1,100}\]\([^)\s]{1,300}\)\.'
  # The sales pitch that follows the note that a feature needs VTEX Shield.
  - "If you(?: are|'re) already a VTEX (?:customer|client)[^\\r\\n]{0,700}"
  # The definition of a cart, repeated on every cart operation.
  - 'The \[orderForm\]\([^)\s]{1,300}\) is the data structure[^\r\n]{0,250}?given cart\.'
