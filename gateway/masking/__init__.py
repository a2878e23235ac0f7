"""Hides secrets and personal data in what an agent reads. docs/masking.md gives the rules."""

from gateway.masking.arguments import real_arguments
from gateway.masking.masker import Masker
from gateway.masking.secrets import SecretMask, secret_mask
from gateway.masking.tokens import MASK, holds_mask

__all__ = ["MASK", "Masker", "SecretMask", "holds_mask", "real_arguments", "secret_mask"]
