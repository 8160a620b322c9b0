"""The parts of `Segment`, through which every search reads.

Only these modules know how a segment is stored. What they hand out is decoded: sorted arrays of pages, positions,
places and elements, and single values by index.
"""
