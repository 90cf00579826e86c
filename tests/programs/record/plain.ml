let () = Mixed.run Mixed.parts
