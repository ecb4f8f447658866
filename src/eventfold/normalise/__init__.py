"""Give each argument its meaning: a date, a place, a number or an entity."""
