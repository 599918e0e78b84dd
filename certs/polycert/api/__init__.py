"""The Python API, whose names `polycert` exports."""
