"""Pictures, clips and feeds in and out. Nothing here knows a kind of secret."""
