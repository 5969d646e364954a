"""From slices to what a laser cutter needs. The method is in docs/workshop.md. Lengths are in mm.

outlines -> slices -> parts -> dowels -> marks -> sheets -> files
           (islands) (segments) (dowels) (marking) (nesting) (drawings, lists)
"""
