"""Send each student a personal letter through the course's SMTP server, and never the same one twice."""

from blattwerk.grader.platforms.mail.letters import Letter, Mailing

__all__ = ["Letter", "Mailing"]
