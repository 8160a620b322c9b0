"""A made-up college's news, published by real content management systems and site generators."""
