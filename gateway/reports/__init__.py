"""What the admin tells staff about their stores."""
