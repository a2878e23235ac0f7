# Words of any API, in English and Portuguese. A platform's own words belong in its pack.

ignored: >-
  a an the of for to in on at from with and or by as is are be it its this that these those my our their your me i we
  you do does can could should would how what which who where when there has have had please want need about into
  given specific some any per via using api endpoint s
  o os um uma uns umas de da das dos em na nas nos para pra por pelo pela com e ou que qual quais como meu minha meus
  minhas este esta esse essa ao aos se

# Words that ask for the same kind of operation, and the methods that usually carry it out.
actions:
  read:
    methods: [GET]
    words: >-
      get retrieve fetch read show view see check look lookup inspect obter consultar ver mostrar exibir verificar
      checar trazer
  list:
    methods: [GET]
    words: list browse enumerate listar liste
  search:
    methods: [GET]
    words: search find query buscar busque procurar pesquisar achar encontrar
  create:
    methods: [POST]
    words: create add insert register make generate criar crie adicionar adicione cadastrar incluir inserir gerar
  update:
    methods: [PUT, PATCH, POST]
    words: >-
      update edit change modify set adjust rename save replace fix correct atualizar atualize alterar altere editar
      mudar mude modificar definir ajustar trocar renomear corrigir
  delete:
    methods: [DELETE]
    words: delete remove erase drop clear destroy excluir exclua apagar remover remova deletar limpar

# What a word of a query may also mean.
synonyms:
  customer: [client, shopper]
  client: [customer]
  picture: [image]
  photo: [image]
  enable: [activate]
  activate: [enable]
  disable: [deactivate, inactivate]
  deactivate: [disable, inactivate]
  settings: [configuration]
  configuration: [settings]
  config: [configuration, settings]
  info: [information]
  details: [information]
  link: [associate]
  unlink: [disassociate]
  bulk: [batch, multiple]
  batch: [bulk, multiple]
  cancelar: [cancel]
  ativar: [activate, enable]
  desativar: [deactivate, disable]
  enviar: [send]
  aprovar: [approve]
  arquivar: [archive]
  cliente: [customer, client]
  usuario: [user]
  conta: [account]
  arquivo: [file]
  imagem: [image]
  foto: [image]
  endereco: [address]
  pagamento: [payment]
  mensagem: [message]
  senha: [password]
  nome: [name]
  descricao: [description]
  relatorio: [report]
  configuracao: [configuration, settings]
  permissao: [permission, role]
  todos: [all]
  todas: [all]
