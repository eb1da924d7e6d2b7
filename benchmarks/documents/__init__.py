"""Seeded cards, menus, forms and terminals, with the place of every word."""
