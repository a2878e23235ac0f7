"""Reports for staff about their stores."""
