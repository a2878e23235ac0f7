"""The management API for approvals, the call log and usage, and its URLs and document."""
