"""Writes an amount of money in the active language."""

from decimal import Decimal

from babel.numbers import format_currency, format_decimal
from django.conf import settings
from django.utils.translation import get_language, to_locale


def money_text(amount: Decimal | float, currency: str) -> str:
    """Returns an amount with its currency's sign. Digits beyond the currency's own are kept."""
    exact, locale = Decimal(str(amount)).normalize(), to_locale(get_language() or settings.LANGUAGE_CODE)
    if currency:
        return format_currency(exact, currency, locale=locale, decimal_quantization=False)
    return format_decimal(exact, "#,##0.00", locale, decimal_quantization=False)
