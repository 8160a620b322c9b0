"""What a segment keeps of its pages as they were parsed. No template or link from elsewhere changes it."""
