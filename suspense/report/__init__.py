"""Results for people: terminal screens, pages and figures."""
