"""Still pictures and animations: their formats, their metadata, and the types that programs use."""
