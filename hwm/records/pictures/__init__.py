"""Everything that is drawn: storyboards, videos, reports and sheets."""
