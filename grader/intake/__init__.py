"""From the files a TA was given to one notebook per student."""
