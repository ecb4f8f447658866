"""Write rows as files: tables, GeoJSON and the report."""
