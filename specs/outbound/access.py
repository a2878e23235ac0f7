"""Works out where one connection sends an operation and with which credentials, or why it cannot."""

from dataclasses import dataclass, field

from common.errors import ConfigError
from specs.compiler.operation import Operation, Scheme, Server
from specs.compiler.packs import Pack
from specs.compiler.routes import PLACEHOLDER
from specs.compiler.servers import fill, is_approved, split_url
from specs.outbound.credentials import Credentials, custom_scheme, fits


@dataclass(frozen=True)
class Address:
    origin: str
    path: str
    replaced_host: str = ""  # the host that `send_to` stands in for


@dataclass(frozen=True)
class Target:
    address: Address
    schemes: tuple[Scheme, ...]


@dataclass(frozen=True)
class Unavailable:
    """Why a connection cannot offer an operation."""

    cause: str  # host, variable, credential or server
    detail: str = ""


@dataclass(frozen=True)
class Access:
    """A connection's settings, together with its API's."""

    pack: Pack = field(compare=False)
    hosts: tuple[str, ...]
    variables: dict[str, str]
    credentials: Credentials = field(repr=False)
    send_to: str = ""
    base_url: str = ""
    outdated: bool = False  # it sets a variable that the API no longer has, perhaps under a new name

    def target(self, operation: Operation) -> Target | Unavailable:
        server = operation.server
        needed = [parameter.variable for parameter in operation.parameters if parameter.variable]
        if not self.base_url:  # a default must not stand in for a value that was given under another name
            needed += [name for name in PLACEHOLDER.findall(server.url) if self.outdated or name not in server.defaults]
        if missing := [name for name in needed if not self.variables.get(name)]:
            return Unavailable("variable", missing[0])
        address = self._rerouted(self.base_url) if self.base_url else self.address(server)
        if isinstance(address, Unavailable):
            return address
        obstacles = []
        for option in operation.security or ((),):
            if (obstacle := self._obstacle(option, server)) is None:
                return Target(address, (*filter(None, map(custom_scheme, self.credentials)), *option))
            obstacles.append(obstacle)
        # An alternative whose credentials were entered is the one that staff mean to use.
        return min(obstacles, key=lambda obstacle: obstacle.cause == "credential")

    def needs_token(self, scheme: Scheme) -> bool:
        stored = self.credentials.get(scheme.name)
        return stored is None or (scheme.kind == "oauth2" and isinstance(stored, dict))

    def issuer(self, scheme: Scheme, server: Server) -> Address | Unavailable:
        """Returns the address that issues the token for `scheme`."""
        url = scheme.token_url
        if not url:
            assert self.pack.sign_in
            url, server = self.pack.sign_in.url, Server()
        _, host, path = split_url(url)
        if self.base_url and host in ("", split_url(server.url)[1]):  # a self-hosted API signs its own users in
            return self._rerouted("{}://{}".format(*split_url(self.base_url)[:2]) + path)
        address = self.address(Server(url=url, defaults=server.defaults, choices=server.choices))
        if isinstance(address, Address) and url.endswith("/"):
            return Address(address.origin, f"{address.path}/", address.replaced_host)
        return address

    def address(self, server: Server) -> Address | Unavailable:
        try:
            url = fill(server, self.variables)
        except ConfigError as error:
            return Unavailable("variable", str(error))
        host = split_url(url)[1]
        if not host and not self.send_to:
            return Unavailable("server")
        if host and not is_approved(url, self.hosts, server.defaults | self.variables):
            return Unavailable("host", host)
        return self._rerouted(url)

    def _rerouted(self, url: str) -> Address:
        scheme, host, path = split_url(url)
        return Address(self.send_to, path, host) if self.send_to else Address(f"{scheme}://{host}", path)

    def _obstacle(self, schemes: tuple[Scheme, ...], server: Server) -> Unavailable | None:
        if lacking := [scheme.name for scheme in schemes if not self._has(scheme)]:
            if self.pack.sign_in and lacking == [self.pack.sign_in.scheme]:
                lacking = [name for name in self.pack.credentials if name not in self.credentials] or lacking
            return Unavailable("credential", ", ".join(lacking))
        issuers = (self.issuer(scheme, server) for scheme in schemes if self.needs_token(scheme))
        return next((issuer for issuer in issuers if isinstance(issuer, Unavailable)), None)

    def _has(self, scheme: Scheme) -> bool:
        if scheme.name in self.credentials:
            return fits(scheme, self.credentials[scheme.name])
        sign_in = self.pack.sign_in
        if sign_in is None or sign_in.scheme != scheme.name:
            return False
        return all(name in self.credentials or name in self.variables for name in sign_in.needs)
