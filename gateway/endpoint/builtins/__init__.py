"""The gateway's own tools, in the order in which they are listed."""

from gateway.endpoint.builtins import approvals, finding, portfolios, running, scripting

BUILT_INS = {tool.name.value: tool for module in (finding, running, scripting, approvals) for tool in module.TOOLS}
PORTFOLIO_BUILT_INS = portfolios.for_portfolios(BUILT_INS)
