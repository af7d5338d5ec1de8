"""Reading submissions and answers, marking, feedback and exports. Private: import `blattwerk`."""
