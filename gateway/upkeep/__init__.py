"""Database maintenance: migration, backup and rotation of the encryption key."""
