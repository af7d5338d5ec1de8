"""The exercise model, drawing variants and rendering sheets. Private: import `blattwerk`."""
