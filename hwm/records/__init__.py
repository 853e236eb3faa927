"""What an episode leaves behind: results, run folders, reports and pictures."""
