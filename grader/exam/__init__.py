"""What follows the marks of an exam: the grades, the exam office's file, and the archive."""
