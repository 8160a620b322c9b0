"""How a CMS or a deploy job has pages or sources read again."""
