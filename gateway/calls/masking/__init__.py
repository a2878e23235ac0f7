"""Hides secrets and personal data in what an agent reads. docs/masking.md gives the rules."""

from gateway.calls.masking.arguments import real_arguments
from gateway.calls.masking.masker import Masker
from gateway.calls.masking.secrets import SecretMask, secret_mask
from gateway.calls.masking.tokens import MASK, holds_mask

__all__ = ["MASK", "Masker", "SecretMask", "holds_mask", "real_arguments", "secret_mask"]
